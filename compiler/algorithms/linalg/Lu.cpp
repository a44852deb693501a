#include "compiler/algorithms/linalg/Lu.h"

#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/linalg/Blocks.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

void tfaot::eliminateRows(const WorkMatrix &a, function_ref<void(Index, Index)> noteExchange) {
  forRange(0, min(a.rows, a.columns), [&](const Index &k) {
    Index best = bestOf(k, a.rows, [&](const Index &row) { return abs(a(row, k)); });
    ifThen(best != k, [&] {
      a.transposed().swapColumns(k, best);
      noteExchange(k, best);
    });
    Expr pivot = a(k, k);
    forIndependent(k + 1, a.rows, [&](const Index &row) {
      a.set(row, k, select(pivot == 0, 0, a(row, k) / pivot));
    });
    a.subtractProducts(
        {k + 1, a.rows}, {k + 1, a.columns}, [&](const Index &row) { return a(row, k); },
        [&](const Index &column) { return a(k, column); });
  });
}

namespace {
/// What the elimination updates: the matrices, and a row of origins and a parity for each.
enum Elimination : uint8_t { Packed, Origins, Parity };
} // namespace

static void noteExchange(ArrayRef<WorkMatrix> work, const Index &p, const Index &q) {
  work[Origins].swapColumns(p, q);
  work[Parity].set(0, 0, -work[Parity](0, 0));
}

/// Crout's order: a block's columns of L, and then its rows of U, from those of the earlier blocks.
static Tensors eliminateBlock(const Interval &block, ArrayRef<Tensor> state) {
  Tensor a = state[Packed];
  Interval earlier{0, block.begin};
  // The panel is stored transposed, so that its long columns are contiguous.
  Tensor panel = minusProducts(transposedMatrices(submatrices(a, {block.begin, a.dim(-2)}, block)),
                               earlier, mirrored(elementsFrom(a, 0, block.begin)),
                               mirrored(elementsFrom(a, block.begin, 0)));
  auto eliminatePanel = [&](ArrayRef<WorkMatrix> work) {
    eliminateRows(work[Packed].transposed(), [&](const Index &p, const Index &q) {
      noteExchange(work, block.begin + p, block.begin + q);
      work.back().set(0, p, q);
    });
  };
  SmallVector<Tensor> done = forEachMatrix(
      {panel, state[Origins], state[Parity], unpermuted(batchOf(a), block.size())}, eliminatePanel);

  a = forEachColumn(a, [&](const WorkMatrix &work, const Index &column) {
    forRange(0, block.size(), [&](const Index &k) {
      Index other = block.begin + Index::of(done.back()(joined(work.batch, Index(0), k)));
      Expr displaced = work(block.begin + k, column);
      work.set(block.begin + k, column, work(other, column));
      work.set(other, column, displaced);
    });
  });
  a = withSubmatrices(a, block.begin, block.begin, transposedMatrices(done[Packed]));
  Tensor sides = minusProducts(submatrices(a, block, {block.end, a.dim(-1)}), earlier,
                               elementsFrom(a, block.begin, 0), elementsFrom(a, 0, block.end));
  auto unitLower = [&](Indices batch, const Index &row, const Index &column) {
    return row.is(column) ? convert(1, a.dtype()) : done[Packed](joined(batch, column, row));
  };
  Tensor upper = substituteRows(unitLower, batchOf(a), sides.dim(-2), sides, /*isLower=*/true);
  return {withSubmatrices(a, block.begin, block.end, upper), done[Origins], done[Parity]};
}

LuFactors tfaot::luFactors(const Tensor &matrices) {
  Indices batch = batchOf(matrices);
  const Index &n = matrices.dim(-2);
  Tensors state{matrices, unpermuted(batch, n), identities(batch, 1, 1, matrices.dtype())};
  if (Blocks blocks(n, matrices); blocks.isOne())
    state = forEachMatrix(state, [](ArrayRef<WorkMatrix> work) {
      eliminateRows(work[Packed], std::bind_front(noteExchange, work));
    });
  else
    state = blocks.forEach(state, eliminateBlock);
  return {state[Packed], rowVectors(state[Origins]), reshape(state[Parity], batch)};
}

void tfaot::requireInvertible(const Checker &checker, const LuFactors &lu, const Expr &isExcused) {
  requireAll(
      checker, lu.origins.shape(),
      [&](Indices i) { return isExcused | (abs(lu.packed(joined(i, i.back()))) > 0); },
      "its matrix is not invertible");
}

Tensor tfaot::solveSystem(const Checker &checker, const Tensor &a, const Tensor &b) {
  const Index &n = a.dim(-1);
  const Index &columns = b.dim(-1);
  LuFactors lu = luFactors(map(joined(batchOf(a), n, n + columns), [&](Indices i) {
    return a.readIf(i.back() < n, i,
                    b.readIf(i.back() >= n, joined(i.drop_back(), i.back() - n), 0));
  }));
  requireInvertible(checker, lu, columns == 0);
  return solveTriangular(lu.packed, sliced(lu.packed, a.rank() - 1, n, columns), /*isLower=*/false);
}

std::pair<Tensor, Tensor> tfaot::logDeterminant(const Tensor &a) {
  LuFactors lu = luFactors(a);
  auto overPivots = [&](prim::Combiner combiner, function_ref<Expr(Expr)> term) {
    return reduce(combiner, batchOf(a), a.dim(-1),
                  [&](Indices i, Indices k) { return term(lu.packed(joined(i, k, k))); });
  };
  Tensor signs = overPivots(prim::Combiner::Mul,
                            [](const Expr &x) { return select(x > 0, 1, select(x < 0, -1, x)); });
  return {
      map(batchOf(a), [&](Indices i) { return lu.parity(i) * signs(i); }),
      overPivots(prim::Combiner::Add, [](const Expr &x) { return apply<math::LogOp>(abs(x)); })};
}

/// Eliminates with partial pivoting. Exchanging two rows also negates one, so the product of the
/// pivots is the determinant.
static ComplexTensor pivotsOf(const ComplexTensor &matrices) {
  auto eliminateOne = [&](ArrayRef<WorkMatrix> parts) {
    const Index &n = parts[0].rows;
    auto a = [&](const Index &row, const Index &column) {
      return Complex{parts[0](row, column), parts[1](row, column)};
    };
    auto set = [&](const Index &row, const Index &column, const Complex &z) {
      parts[0].set(row, column, z.real);
      parts[1].set(row, column, z.imaginary);
    };
    forRange(0, n, [&](const Index &k) {
      Index best = bestOf(k, n, [&](const Index &row) { return abs(a(row, k)); });
      forRange(k, n, [&](const Index &column) {
        Complex old = a(k, column);
        Complex chosen = a(best, column);
        set(best, column, -old);
        set(k, column, chosen);
      });
      forRange(k + 1, n, [&](const Index &row) {
        Complex pivot = a(k, k);
        Complex factor = select(pivot == Complex{0, 0}, pivot, a(row, k) / pivot);
        forIndependent(k + 1, n, [&](const Index &column) {
          Complex multiple = factor * a(k, column);
          set(row, column, a(row, column) - multiple);
        });
      });
    });
  };
  SmallVector<Tensor> parts = forEachMatrix({matrices.real, matrices.imaginary}, eliminateOne);
  return mapComplex(matrices.shape().drop_back(), [&](Indices i) {
    return ComplexTensor{parts[0], parts[1]}(joined(i, i.back()));
  });
}

std::pair<ComplexTensor, Tensor> tfaot::logDeterminant(const ComplexTensor &a) {
  ComplexTensor pivots = pivotsOf(a);
  Indices batch = pivots.shape().drop_back();
  const Index &n = pivots.real.dim(-1);
  Tensor logarithms = reduce(prim::Combiner::Add, batch, n, [&](Indices i, Indices k) {
    return apply<math::LogOp>(abs(pivots(joined(i, k))));
  });
  Tensor angles = reduce(prim::Combiner::Add, batch, n,
                         [&](Indices i, Indices k) { return angle(pivots(joined(i, k))); });
  auto sign = [&](Indices i) {
    Expr isRegular = logarithms(i) != lowest(logarithms(i).type());
    return polar(convert(isRegular, angles.dtype()), angles(i));
  };
  return {mapComplex(batch, sign), logarithms};
}
