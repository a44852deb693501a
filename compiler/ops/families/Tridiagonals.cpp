// Matrices that are given as three diagonals. The last element of the upper one and the first of
// the lower one lie outside the matrix, and are ignored.

#include "compiler/ops/families/Axes.h"
#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// The equations for one column of right-hand sides. An equation is three coefficients of
/// consecutive unknowns, and then its right-hand side.
class TridiagonalSystem {
public:
  static constexpr int kParts = 4;

  /// Each buffer keeps one part of the eliminated equations; the last ends up as the solution.
  TridiagonalSystem(const Tensor &diagonals, const Tensor &sides, Indices line,
                    ArrayRef<Buffer> parts)
      : diagonals(diagonals), sides(sides), line(line), parts(parts), size(sides.dim(-2)),
        zero(convert(0, sides.dtype())) {}

  /// Makes the system upper triangular, and returns whether a pivot was 0.
  Expr eliminate(bool pivots) const {
    Exprs first = equation(0);
    Exprs start{first[1], first[2], first[3], boolean(false)};
    return forRange(0, size, start, [&](const Index &row, Carried left) {
      Exprs kept{left[0], left[1], zero, left[2]};
      Exprs next = equation(row + 1);
      Expr exchanges = boolean(pivots) & (abs(kept[0]) < abs(next[0]));
      for (int part = 0; part < kParts; ++part) {
        Expr upper = select(exchanges, next[part], kept[part]);
        next[part] = select(exchanges, kept[part], next[part]);
        kept[part] = upper;
        parts[part].store(at(row), upper);
      }
      Expr factor = next[0] / kept[0];
      auto reduced = [&](int part) { return next[part] - factor * kept[part]; };
      return Exprs{reduced(1), reduced(2), reduced(3), left[3] | (kept[0] == 0)};
    })[3];
  }

  void substitute(const Expr &isSingular) const {
    forRange(0, size, {zero, zero}, [&](const Index &step, Carried later) {
      Shape place = at(size - 1 - step);
      auto part = [&](int number) { return parts[number].load(place); };
      Expr x = (part(3) - part(1) * later[0] - part(2) * later[1]) / part(0);
      parts.back().store(place, select(isSingular, NAN, x));
      return Exprs{x, later[0]};
    });
  }

private:
  Shape at(const Index &row) const { return joined(line.drop_back(), row, line.back()); }

  /// As given, and all 0 beyond the last row.
  Exprs equation(const Index &row) const {
    auto on = [&](int diagonal, const Index &end) {
      return diagonals.readIf(row < end, joined(line.drop_back(), Index(diagonal), row), zero);
    };
    return {on(2, size), on(1, size), on(0, size - 1), sides.readIf(row < size, at(row), zero)};
  }

  const Tensor &diagonals, &sides;
  Indices line;
  ArrayRef<Buffer> parts;
  Index size;
  Expr zero;
};

} // namespace

/// An input of `count` diagonals for each matrix that goes with `sides`.
static const Tensor &diagonalsInput(const Node &node, size_t number, int count,
                                    const Tensor &sides) {
  const Tensor &diagonals = node.input(number, sides.rank());
  node.requireSameType(diagonals, sides);
  unifyShapes(node, diagonals.shape(),
              joined(sides.shape().drop_back(2), Index(count), sides.dim(-2)),
              "the dimensions of its diagonals and those that its right-hand sides call for");
  return diagonals;
}

/// As in TensorFlow, a pivot of 0 makes the whole solution NaN.
static Results tridiagonalSolve(const Node &node) {
  if (node.boolAttr("perturb_singular", false))
    node.refuse("has perturb_singular=true, which is not supported; export it without");
  const Tensor &sides = inputOfRankAtLeast(node, 1, 2, Takes::Floats);
  const Tensor &diagonals = diagonalsInput(node, 0, 3, sides);
  SmallVector<Tensor> parts;
  for (int part = 0; part < TridiagonalSystem::kParts; ++part)
    parts.push_back(emptyTensor(sides.shape(), sides.dtype()));
  auto solveColumn = [&](Indices line, ArrayRef<Buffer> buffers) {
    TridiagonalSystem system(diagonals, sides, line, buffers);
    system.substitute(system.eliminate(node.boolAttr("partial_pivoting", true)));
  };
  return serial(removed(sides.shape(), sides.rank() - 2), parts, solveColumn).back();
}

static Results tridiagonalMatMul(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 3, 2, Takes::Floats);
  const Tensor &upper = diagonalsInput(node, 0, 1, x);
  const Tensor &middle = diagonalsInput(node, 1, 1, x);
  const Tensor &lower = diagonalsInput(node, 2, 1, x);
  return map(x.shape(), [&](Indices i) {
    Indices batch = i.drop_back(2);
    const Index &row = i[batch.size()];
    auto term = [&](const Tensor &diagonal, const Index &from) {
      Expr inside = inBounds(from, x.dim(-2));
      return diagonal.readIf(inside, joined(batch, Index(0), row), 0) *
             x.readIf(inside, joined(batch, from, i.back()), 0);
    };
    return term(middle, row) + term(upper, row + 1) + term(lower, row - 1);
  });
}

static const OpFamily tridiagonalOps([](OpTable &ops) {
  ops.add("TridiagonalMatMul", tridiagonalMatMul);
  ops.add("TridiagonalSolve", tridiagonalSolve);
});
