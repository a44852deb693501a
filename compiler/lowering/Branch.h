#pragma once

#include "compiler/lowering/Edge.h"

namespace tfaot {

/// A branch of the host program whose arms are being built.
class Branch {
public:
  /// What an edge is after each arm. Without `ifFalse`, it must not be used when the condition
  /// did not hold.
  struct Outcome {
    Edge ifTrue;
    std::optional<Edge> ifFalse;
  };

  /// A fork has the true arm as its parallel form.
  enum class Kind : uint8_t { If, Fork };

  explicit Branch(const Expr &condition);

  mlir::Operation *operation() const { return draft; }
  mlir::Block *trueArm() { return &draft.getThenRegion().front(); }
  mlir::Block *falseArm() { return &draft.getElseRegion().front(); }
  /// Whether anything of `edge` is made within.
  bool defines(const Edge &edge) const;

  /// Ends both arms, and returns an edge for each outcome, whose two sides must be of one kind.
  Edges close(llvm::MutableArrayRef<Outcome> outcomes, Kind kind = Kind::If);

private:
  void materializeLists(Edge &ifTrue, std::optional<Edge> &ifFalse);
  void widenLists(Edge &ifTrue, Edge &ifFalse);

  /// It has no results, since they are known only at the end.
  mlir::scf::IfOp draft;
};

/// Evaluates just one of two edges of one kind.
Edge choose(const Expr &condition, llvm::function_ref<Edge()> ifTrue,
            llvm::function_ref<Edge()> ifFalse);

} // namespace tfaot
