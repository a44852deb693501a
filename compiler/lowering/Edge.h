// What flows along the edges of a graph while it is lowered.

#pragma once

#include "dialects/expr/Tensor.h"

#include <memory>
#include <variant>

namespace tfaot {

struct TensorList;

/// Names a resource, whose contents nodes read and replace in the order that they stand. Variables
/// and TensorArrays are resources. Loops and branches pass on the contents that they change.
struct Handle {
  size_t resource;
  /// A TensorFlow 1 variable's: an op that expects a tensor gets the contents.
  bool isReference = false;

  bool operator==(const Handle &) const = default;
};

/// A tensor that lasts from one call to the next.
struct Persistent {
  llvm::StringRef name;
  DType dtype;
  mlir::ElementsAttr initial;
};

struct TensorValue {
  /// Of a complex tensor, the real part.
  Tensor real;
  Tensor imaginary;
  /// Set if it is the value of a variable that nothing has been seen to change.
  std::shared_ptr<const Persistent> variable;
};

/// What no op can compute with. It is an error only if one tries.
struct Unusable {
  enum class Cause : uint8_t {
    /// A node without outputs, such as a NoOp. As an output of the model, it is only run.
    NoResult,
    /// A variable that has no checkpoint, until it is assigned.
    UnknownVariable,
    Other,
  };

  /// As in "a string tensor".
  std::string description;
  Cause cause = Cause::Other;
};

/// What one output of a node has become. Each accessor gives nothing for the other alternatives.
class Edge {
public:
  Edge() = default;
  Edge(Tensor tensor) : value(TensorValue{std::move(tensor)}) {}
  Edge(TensorValue tensor) : value(std::move(tensor)) {}
  Edge(TensorList list);
  Edge(Handle handle) : value(handle) {}
  Edge(Unusable unusable) : value(std::move(unusable)) {}

  const Tensor &tensor() const { return tensorValue().real; }
  const Tensor &imaginary() const { return tensorValue().imaginary; }
  const Persistent *variable() const { return tensorValue().variable.get(); }
  const TensorList *list() const;
  const Handle *handle() const { return std::get_if<Handle>(&value); }
  const Unusable *unusable() const { return std::get_if<Unusable>(&value); }

  bool isReference() const { return handle() && handle()->isReference; }
  bool isUnusable(Unusable::Cause cause) const { return unusable() && unusable()->cause == cause; }
  /// What it is, as in "a list of tensors".
  std::string kind() const;
  /// The type that TensorFlow gives its tensor.
  DType dtype() const;
  /// Whether both are the very same values.
  bool is(const Edge &other) const;
  /// Whether both name one resource in one way, or neither names any.
  bool hasSameHandle(const Edge &other) const;

  /// Other values for its tensor, which stays that of the same variable.
  Edge withParts(Tensor real, Tensor imaginary) const;
  Edge withTensor(Tensor real) const { return withParts(std::move(real), imaginary()); }

private:
  const TensorValue &tensorValue() const;

  std::variant<std::monostate, TensorValue, std::shared_ptr<const TensorList>, Handle, Unusable>
      value;
};

using Edges = llvm::SmallVector<Edge, 0>;

/// A node's outputs.
struct Results : llvm::SmallVector<Edge, 1> {
  using SmallVector::SmallVector;
  Results(Tensor tensor) { emplace_back(std::move(tensor)); }
  Results(Edge edge) { push_back(std::move(edge)); }
};

} // namespace tfaot
