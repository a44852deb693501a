// How an optimizer's rule for one element is applied to whole variables, or to some of their rows.

#pragma once

#include "compiler/lowering/Node.h"

#include <array>

namespace tfaot {

/// What a rule sees of one element.
struct OptimizerStep {
  /// The elements of the variable and of its slots, and the scalars, in the order of the inputs.
  template <size_t Count>
  std::array<Expr, Count> slots() const {
    return firstOf<Count>(slotValues);
  }
  template <size_t Count>
  std::array<Expr, Count> scalars() const {
    return firstOf<Count>(scalarValues);
  }

  template <size_t Count>
  std::array<Expr, Count> firstOf(llvm::ArrayRef<Expr> values) const {
    if (values.size() < Count)
      node.refuse("has too few inputs");
    std::array<Expr, Count> first;
    llvm::copy(values.take_front(Count), first.begin());
    return first;
  }

  const Node &node;
  Exprs slotValues;
  Expr grad;
  Exprs scalarValues;
};

/// An optimizer's inputs are its slots, and then scalars with the gradient among them. In a sparse
/// form the rows follow the gradient.
struct Optimizer {
  /// Returns the next element of each slot.
  Exprs (*rule)(const OptimizerStep &);
  size_t slotCount;
  size_t gradient;

  void applyToAll(const Node &node) const;
  /// A row that is named twice takes two steps.
  void applyToRows(const Node &node) const;
};

} // namespace tfaot
