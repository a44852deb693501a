// What an op's lowering sees of its node.

#pragma once

#include "compiler/lowering/Checker.h"
#include "compiler/lowering/Edge.h"
#include "dialects/expr/Control.h"
#include "dialects/graph/Graph.h"

namespace tfaot {

/// Thrown when a model cannot be compiled. It is caught before it leaves the lowering pass.
struct Refusal {
  mlir::Location where;
  std::string reason;
};

class SignatureLowering;

class Node final : public Checker {
public:
  Node(graph::NodeOp op, llvm::ArrayRef<Edge> edges, SignatureLowering &signature)
      : op(op), opKind(op.getKind()), attributes(op.getAttrs()), edges(edges),
        signature(signature) {}

  /// The same node on other edges, which must outlive it.
  Node withInputs(llvm::ArrayRef<Edge> others) const;
  /// The same node as another op, with further attributes. Its errors still name the original.
  Node asKind(llvm::StringRef other, llvm::ArrayRef<mlir::NamedAttribute> more) const;

  llvm::StringRef kind() const { return opKind; }
  llvm::StringRef name() const;
  /// As in "node 'conv1' (Conv2D)".
  std::string title() const;
  size_t inputCount() const { return edges.size(); }
  /// One more than the last output that is used. A lowering may return more.
  size_t usedOutputCount() const { return op->getNumResults(); }
  /// The element types that the model declares for those outputs. Empty if it declares none.
  llvm::SmallVector<DType> resultTypes() const;

  const Edge &edge(size_t number) const;
  /// The same, but for a reference what it refers to.
  const Edge &snapshot(size_t number) const;
  /// For a variable, its value.
  const Tensor &input(size_t number) const;
  /// Refuses any other rank.
  const Tensor &input(size_t number, int64_t rank) const;
  /// Inputs from `begin` up to `end`, which must have one type.
  llvm::SmallVector<Tensor> inputs(size_t begin, size_t end) const;
  /// The values of a small integer input, such as a shape. They may be known only at run time.
  Shape indices(size_t number) const;
  Index index(size_t number) const;
  /// The values of an input that must be known when compiling, such as axes.
  llvm::SmallVector<int64_t> integers(size_t number) const;
  int64_t integer(size_t number) const;
  /// The one element of an input, on the host.
  Expr scalar(size_t number) const;

  /// The resource that an input names. See `Handle`.
  const Edge &contents(size_t number) const;
  void assign(size_t number, Edge contents) const;
  Handle makeResource(Edge contents) const;

  /// A handle to a variable if some signature changes it, and otherwise its constant value.
  Edge variable(const Persistent &declared, bool isReference) const;
  /// What this node last remembered, in this call or an earlier one. `initial` is a small
  /// constant.
  Tensor recall(const Tensor &initial) const;
  /// `next` has the type and shape of what was recalled.
  void remember(const Tensor &next) const;

  /// Attributes. The front end has filled in the defaults, so a fallback is only for a lowering
  /// that also serves ops without the attribute. One without a fallback must be there.
  mlir::Attribute attr(llvm::StringRef name) const { return attributes.get(name); }
  int64_t intAttr(llvm::StringRef name, std::optional<int64_t> fallback = {}) const;
  double floatAttr(llvm::StringRef name, std::optional<double> fallback = {}) const;
  bool boolAttr(llvm::StringRef name, bool fallback = false) const;
  /// The type that an op computes in, which is the `computedType` of the declared one.
  DType typeAttr(llvm::StringRef name, std::optional<DType> fallback = {}) const;
  /// The type that an op stores, which is the `partType` of the declared one.
  DType storedTypeAttr(llvm::StringRef name) const;
  DType declaredType(llvm::StringRef name, std::optional<DType> fallback = {}) const;
  mlir::DictionaryAttr attrs() const { return attributes; }
  /// Empty if it is not there.
  llvm::SmallVector<int64_t> intsAttr(llvm::StringRef name) const;
  /// A string that must be one of `choices`, of which the first is the default.
  llvm::StringRef choiceAttr(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> choices) const;

  [[noreturn]] void refuse(const llvm::Twine &reason) const override;
  void require(const Expr &condition, const llvm::Twine &reason,
               Indices values = {}) const override;
  Index unify(const Index &a, const Index &b, const llvm::Twine &what) const override;
  /// Counts a negative axis from the end, and refuses one out of range.
  int64_t axis(int64_t value, int64_t rank) const;
  void requireSameType(const Tensor &a, const Tensor &b) const;
  void requireFloat(const Tensor &tensor) const;

private:
  graph::NodeOp node() const { return op; }
  template <typename Attr>
  Attr typedAttr(llvm::StringRef name, bool isOptional) const;

  graph::NodeOp op;
  llvm::StringRef opKind;
  mlir::DictionaryAttr attributes;
  llvm::ArrayRef<Edge> edges;
  SignatureLowering &signature;
};

/// See `Unusable::Cause::NoResult`.
Edge noResult();

/// Whether tensors of this type are supported.
bool isComputable(DType dtype);

} // namespace tfaot
