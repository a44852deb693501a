#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

/// When a node runs, and its results are alive: where each of some predicates has a given value.
class Path {
public:
  /// The path that is always taken.
  Path() = default;
  /// Where a bool on the host, which may be a constant, has this value.
  Path(const Expr &predicate, bool value);
  static Path never();
  /// Where any of the paths is taken.
  static Path anyOf(llvm::ArrayRef<Path> paths);

  bool isAlways() const { return !isDead && literals.empty(); }
  bool isNever() const { return isDead; }
  bool implies(const Path &other) const;
  bool is(const Path &other) const { return implies(other) && other.implies(*this); }
  /// What remains to be tested where `given` is known to be taken.
  Path within(const Path &given) const;
  /// Emits the test.
  Expr isTaken() const;

  Path &operator&=(const Path &other);

private:
  struct Literal {
    mlir::Value predicate;
    bool value;

    bool operator==(const Literal &) const = default;
    Literal negated() const { return {predicate, !value}; }
  };

  /// If the two differ only in the sign of one literal, drops that literal.
  bool absorb(const Path &other);

  llvm::SmallVector<Literal, 0> literals;
  bool isDead = false;
};

} // namespace tfaot
