// The QR decomposition, by Householder reflections. The signs are those of LAPACK and TensorFlow.

#pragma once

#include "compiler/algorithms/linalg/Blocks.h"

namespace tfaot {

/// The Householder reflection I - weight v v', where v is 0 above row `top`, 1 in it, and
/// `below(row)` further down.
struct Reflection {
  /// The one that clears a column of `a` below row `top`. Its v takes the place of those zeros.
  static Reflection clearing(const WorkMatrix &a, const Index &top, const Index &column);
  /// Reflects these columns one by one, which is fast if each is contiguous.
  void apply(const WorkMatrix &a, const Interval &columns) const;
  /// The same for contiguous rows. `scratch` is a row as long as they are.
  void applyByRows(const WorkMatrix &a, const Interval &columns, const WorkMatrix &scratch) const;

  Index top;
  Expr weight;
  std::function<Expr(const Index &)> below;
};

/// a P = Q R, for each matrix of a batch.
class QrFactors {
public:
  /// Clears `steps` columns. With `pivots`, the longest that is left goes first.
  QrFactors(const Tensor &a, const Index &steps, bool pivots);

  Expr r(Indices batch, const Index &row, const Index &column) const;
  /// Which column of `a` became this one.
  Index origin(Indices batch, const Index &column) const;
  /// Q x
  Tensor applyQ(const Tensor &x) const;

private:
  void factorInBlocks(const Tensor &a);

  Index steps;
  Blocks blocks;
  /// R, with each reflection's v below its diagonal.
  Tensor packed;
  Tensor weights, origins;
};

} // namespace tfaot
