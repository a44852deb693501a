#include "compiler/algorithms/linalg/TridiagonalSolve.h"

#include "compiler/algorithms/Axes.h"
#include "dialects/expr/Control.h"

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

/// Returns the buffers of `TridiagonalSystem`, of which the last hold the solution.
template <typename Source>
static SmallVector<Tensor> solveEachColumn(const Source &diagonals, const Source &sides,
                                           DType dtype, bool pivots) {
  using System = TridiagonalSystem<Source>;
  Indices shape = sides.shape();
  SmallVector<Tensor> parts;
  while (parts.size() < System::kTerms * System::kWidth)
    parts.push_back(emptyTensor(shape, dtype));
  auto solveColumn = [&](Indices line, ArrayRef<Buffer> buffers) {
    System system(diagonals, sides, dtype, line, buffers);
    system.substitute(system.eliminate(pivots));
  };
  return serial(removed(shape, std::ssize(shape) - 2), parts, solveColumn);
}

Tensor tfaot::solveTridiagonal(const Tensor &diagonals, const Tensor &sides, bool pivots) {
  return solveEachColumn(diagonals, sides, sides.dtype(), pivots).back();
}

ComplexTensor tfaot::solveTridiagonal(const ComplexTensor &diagonals, const ComplexTensor &sides,
                                      bool pivots) {
  SmallVector<Tensor> parts = solveEachColumn(diagonals, sides, sides.real.dtype(), pivots);
  return {parts.end()[-2], parts.back()};
}
