// Matrices that are given as three diagonals. The last element of the upper one and the first of
// the lower one lie outside the matrix, and are ignored.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

/// Loops and buffers hold real numbers, one or two for each of these.
static Exprs realsOf(ArrayRef<Expr> numbers) { return Exprs(numbers); }
static Exprs realsOf(ArrayRef<Complex> numbers) {
  Exprs reals;
  for (const Complex &z : numbers)
    reals.append({z.real, z.imaginary});
  return reals;
}

namespace {

/// The equations for one column of right-hand sides. An equation is three coefficients of
/// consecutive unknowns, and then its right-hand side. `Source` is `Tensor` or `ComplexTensor`.
template <typename Source>
class TridiagonalSystem {
  using Number = std::invoke_result_t<Source, Indices>;
  using Numbers = SmallVector<Number, 4>;

public:
  static constexpr size_t kTerms = 4;
  static constexpr size_t kWidth = std::is_same_v<Number, Complex> ? 2 : 1;

  /// The buffers keep the terms of the eliminated equations; the last ends up as the solution.
  TridiagonalSystem(const Source &diagonals, const Source &sides, DType dtype, Indices line,
                    ArrayRef<Buffer> buffers)
      : diagonals(diagonals), sides(sides), line(line), buffers(buffers),
        size(sides.shape().drop_back().back()),
        zero(numberAt(Exprs(kWidth, convert(0, dtype)), 0)) {}

  /// Makes the system upper triangular, and returns whether a pivot was 0.
  Expr eliminate(bool pivots) const {
    Exprs start = realsOf(ArrayRef(equation(0)).drop_front());
    start.push_back(boolean(false));
    auto step = [&](const Index &row, Carried left) {
      Numbers kept{numberAt(left, 0), numberAt(left, 1), zero, numberAt(left, 2)};
      Numbers next = equation(row + 1);
      Expr exchanges = boolean(pivots) & (abs(kept[0]) < abs(next[0]));
      for (size_t term = 0; term < kTerms; ++term) {
        Number upper = select(exchanges, next[term], kept[term]);
        next[term] = select(exchanges, kept[term], next[term]);
        kept[term] = upper;
        store(term, row, realsOf(upper));
      }
      Number factor = next[0] / kept[0];
      auto reduced = [&](size_t term) { return next[term] - factor * kept[term]; };
      Exprs state = realsOf(Numbers{reduced(1), reduced(2), reduced(3)});
      state.push_back(left.back() | (kept[0] == zero));
      return state;
    };
    return forRange(0, size, start, step).back();
  }

  void substitute(const Expr &isSingular) const {
    Number unknown = numberAt(Exprs(kWidth, NAN), 0);
    forRange(0, size, realsOf(Numbers{zero, zero}), [&](const Index &step, Carried later) {
      Index row = size - 1 - step;
      Exprs stored = llvm::map_to_vector(buffers, [&](const Buffer &b) { return b.load(at(row)); });
      auto term = [&](size_t number) { return numberAt(stored, number); };
      Number x = (term(3) - term(1) * numberAt(later, 0) - term(2) * numberAt(later, 1)) / term(0);
      store(3, row, realsOf(select(isSingular, unknown, x)));
      return realsOf(Numbers{x, numberAt(later, 0)});
    });
  }

private:
  static Number numberAt(ArrayRef<Expr> reals, size_t number) {
    if constexpr (kWidth == 1)
      return reals[number];
    else
      return {reals[2 * number], reals[2 * number + 1]};
  }

  Shape at(const Index &row) const { return joined(line.drop_back(), row, line.back()); }

  void store(size_t term, const Index &row, ArrayRef<Expr> reals) const {
    for (auto [buffer, real] : llvm::zip(buffers.drop_front(term * kWidth), reals))
      buffer.store(at(row), real);
  }

  /// As given, and all 0 beyond the last row.
  Numbers equation(const Index &row) const {
    auto on = [&](int diagonal, const Index &end) {
      return diagonals.readIf(row < end, joined(line.drop_back(), Index(diagonal), row), zero);
    };
    return {on(2, size), on(1, size), on(0, size - 1), sides.readIf(row < size, at(row), zero)};
  }

  const Source &diagonals, &sides;
  Indices line;
  ArrayRef<Buffer> buffers;
  Index size;
  Number zero;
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

/// As in TensorFlow, a pivot of 0 makes the whole solution NaN. `node` has the real parts.
template <typename Source>
static Results solveTridiagonal(const Node &node, const Source &diagonals, const Source &sides) {
  using System = TridiagonalSystem<Source>;
  if (node.boolAttr("perturb_singular", false))
    node.refuse("has perturb_singular=true, which is not supported; export it without");
  const Tensor &real = inputOfRankAtLeast(node, 1, 2, Takes::Floats);
  diagonalsInput(node, 0, 3, real);
  SmallVector<Tensor> parts;
  while (parts.size() < System::kTerms * System::kWidth)
    parts.push_back(emptyTensor(real.shape(), real.dtype()));
  auto solveColumn = [&](Indices line, ArrayRef<Buffer> buffers) {
    System system(diagonals, sides, real.dtype(), line, buffers);
    system.substitute(system.eliminate(node.boolAttr("partial_pivoting", true)));
  };
  parts = serial(removed(real.shape(), real.rank() - 2), parts, solveColumn);
  return System::kWidth == 1 ? parts.back()
                             : complexEdge(ComplexTensor{parts.end()[-2], parts.back()});
}

static Results solveComplexTridiagonal(const Node &node) {
  ComplexTensor diagonals = complexInput(node, 0);
  ComplexTensor sides = complexInput(node, 1);
  return solveTridiagonal(node.withInputs({diagonals.real, sides.real}), diagonals, sides);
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
  ops.add("TridiagonalSolve",
          [](const Node &node) { return solveTridiagonal(node, node.input(0), node.input(1)); });
  ops.addComplex("TridiagonalSolve", solveComplexTridiagonal);
});
