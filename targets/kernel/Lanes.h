// The lanes of a vector, and how an index varies over them.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// Adding `offset()` to an index vectorizes along that index.
class Lanes {
public:
  /// One lane: scalar code.
  Lanes() = default;
  explicit Lanes(int64_t count);

  /// The same lanes, of which only the first `active`, at least one, may touch memory.
  Lanes limitedTo(const Index &active) const;
  /// The same lanes, without those that fail `condition`. One must be left.
  Lanes where(const Expr &condition) const;

  int64_t count() const { return laneCount; }
  Index offset() const { return numbers ? Index::opaque(numbers) : 0; }
  /// Which lanes are active and meet `guard`.
  Expr mask(const Expr &guard = boolean(true)) const;

  /// Lane 0 of `index`, and by how much it grows from lane to lane, if that is constant.
  std::optional<std::pair<Index, Index>> split(const Index &index) const;

  /// Lane 0 of an index, and each lane's distance from it.
  struct Pattern {
    Index first;
    llvm::SmallVector<int64_t> distances;
  };
  /// Nothing unless the distances are constant. A lane that is known to be inactive repeats lane 0.
  std::optional<Pattern> patternOf(const Index &index) const;
  /// Whether all lanes meet `guard`, and are active or known not to be.
  Expr fillsPattern(const Expr &guard) const;

  /// `index` without its quotients, remainders and extremes of lanes, and a condition under which
  /// that is the same: that no lane wraps around or is clamped.
  std::pair<Index, Expr> straighten(const Index &index) const;

private:
  Index straighten(const Index::AtomRef &atom, Expr &condition) const;

  int64_t laneCount = 1;
  mlir::Value numbers;
  Expr activeLanes;
  /// The lanes from here on are inactive, and if `activeLanes` is a constant, no others.
  int64_t maxActive = 1;
};

/// Of a vector of conditions.
Expr anyOf(const Expr &conditions);

} // namespace tfaot
