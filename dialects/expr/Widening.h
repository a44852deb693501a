// Weights stay in the type that the model stores them in, and are widened as they are loaded.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

/// An exact conversion to a wider type, or none if the types are equal.
struct Widening {
  /// The one that `element` is the result of.
  static Widening of(mlir::Value element);
  /// The same, also where it was done by a map that `element` is read from, through any views.
  static Widening behind(mlir::Value element);

  bool exists() const { return narrow != wide; }
  Expr apply(const Expr &stored) const { return Expr(stored.value(), isUnsigned).to(wide); }
  Expr undo(const Expr &widened) const { return widened.to(narrow, isUnsigned); }

  mlir::Type narrow, wide;
  bool isUnsigned = false;
};

} // namespace tfaot
