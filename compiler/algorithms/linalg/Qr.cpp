#include "compiler/algorithms/linalg/Qr.h"

#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

static Expr squaredLength(const WorkMatrix &a, const Index &top, const Index &column) {
  return dotProduct(Expr(0).like(a(0, column)), top, a.rows, [&](const Index &row) {
    Expr element = a(row, column);
    return std::pair(element, element);
  });
}

Reflection Reflection::clearing(const WorkMatrix &a, const Index &top, const Index &column) {
  Expr head = a(top, column);
  // The squares of a tiny column, such as what rounding leaves of a dependent one, would underflow.
  elementary::Format format(head);
  double boost = 1 / (std::sqrt(format.tiniest()) * format.epsilon());
  Expr rest = squaredLength(a, top + 1, column);
  Expr isTiny = head * head + rest < format.tiniest() / format.epsilon();
  rest = ifElse(
      isTiny,
      [&] {
        forIndependent(top + 1, a.rows,
                       [&](const Index &row) { a.set(row, column, a(row, column) * boost); });
        return Exprs{squaredLength(a, top + 1, column)};
      },
      [&] { return Exprs{rest}; })[0];
  head = select(isTiny, head * boost, head);

  Expr length = tfaot::apply<math::SqrtOp>(head * head + rest);
  Expr isClear = rest == 0;
  Expr image = select(isClear, head, select(head >= 0, -length, length));
  a.set(top, column, select(isTiny, image / boost, image));
  forIndependent(top + 1, a.rows, [&](const Index &row) {
    a.set(row, column, select(isClear, 0, a(row, column) / (head - image)));
  });
  return {top, select(isClear, 0, (image - head) / image),
          [a, column](const Index &row) { return a(row, column); }};
}

void Reflection::apply(const WorkMatrix &a, const Interval &columns) const {
  ifThen(weight != 0, [&] {
    forRange(columns.begin, columns.end, [&](const Index &column) {
      Expr head = a(top, column);
      Expr shift =
          weight * (head + dotProduct(Expr(0).like(head), top + 1, a.rows, [&](const Index &row) {
                      Expr own = below(row);
                      return std::pair(own, a(row, column));
                    }));
      a.set(top, column, head - shift);
      forIndependent(top + 1, a.rows, [&](const Index &row) {
        Expr element = a(row, column);
        a.set(row, column, mulAdd(-shift, below(row), element));
      });
    });
  });
}

void Reflection::applyByRows(const WorkMatrix &a, const Interval &columns,
                             const WorkMatrix &scratch) const {
  auto forColumns = [&](function_ref<void(Index)> body) {
    forIndependent(columns.begin, columns.end, body);
  };
  ifThen(weight != 0, [&] {
    forColumns([&](const Index &column) { scratch.set(0, column, a(top, column)); });
    forRange(top + 1, a.rows, [&](const Index &row) {
      Expr own = below(row);
      forColumns([&](const Index &column) {
        Expr sum = scratch(0, column);
        scratch.set(0, column, mulAdd(own, a(row, column), sum));
      });
    });
    auto sum = [&](const Index &column) { return scratch(0, column); };
    a.subtractProducts({top, top + 1}, columns, [&](const Index &) { return weight; }, sum);
    a.subtractProducts(
        {top + 1, a.rows}, columns, [&](const Index &row) { return weight * below(row); }, sum);
  });
}

/// Takes matrices whose columns lie as rows. Returns them factored, and a row each of the weights
/// and of the columns' origins.
static SmallVector<Tensor> factorColumns(const Tensor &columns, const Index &steps, bool pivots) {
  const Index &n = columns.dim(-2);
  Indices batch = batchOf(columns);
  Tensor noWeights = emptyTensor(joined(batch, Index(1), n), columns.dtype());
  return forEachMatrix({columns, noWeights, unpermuted(batch, n)}, [&](ArrayRef<WorkMatrix> work) {
    WorkMatrix a = work[0].transposed();
    forRange(0, steps, [&](const Index &k) {
      if (pivots) {
        Index longest =
            bestOf(k, n, [&](const Index &column) { return squaredLength(a, k, column); });
        a.swapColumns(k, longest);
        work[2].swapColumns(k, longest);
      }
      Reflection reflection = Reflection::clearing(a, k, k);
      reflection.apply(a, {k + 1, n});
      work[1].set(0, k, reflection.weight);
    });
  });
}

/// Applies the reflections of a block of `packed` to `columns` of `x`, in their order or backwards.
/// Together they subtract V y, where y solves a triangular system in V'V, whose diagonal is
/// replaced by the reciprocals of the weights.
static Tensor reflectByBlock(const Tensor &packed, const Tensor &weights, const Interval &block,
                             const Tensor &x, const Interval &columns, bool isBackwards) {
  Indices batch = batchOf(x);
  Interval rows{0, x.dim(-2) - block.begin};
  Tensor vectors = mapMatrices(
      batch, rows.end, block.size(), [&](Indices i, const Index &row, const Index &column) {
        Expr stored = elementsFrom(packed, block.begin, block.begin)(i, row, column);
        return select(row > column, stored, convert(row == column, x.dtype()));
      });
  auto v = elementsFrom(vectors, 0, 0);
  Tensor gram = multiplyMatrices(joined(batch, block.size(), block.size()), rows, mirrored(v), v);
  Tensor sides = multiplyMatrices(joined(batch, block.size(), columns.size()), rows, mirrored(v),
                                  elementsFrom(x, block.begin, columns.begin));
  auto triangle = [&](Indices i, const Index &row, const Index &column) {
    return row.is(column) ? 1 / weights(joined(i, Index(0), block.begin + row))
                          : gram(joined(i, row, column));
  };
  Tensor y = substituteRows(triangle, batch, sides.dim(-2), sides, /*isLower=*/!isBackwards);
  Tensor change = multiplyMatrices(joined(batch, rows.end, columns.size()), {0, block.size()}, v,
                                   elementsFrom(y, 0, 0));
  return mapInto(x, change.shape(), [&](Indices i) {
    Shape place = joined(i.drop_back(2), block.begin + i[batch.size()], columns.begin + i.back());
    Expr own = x(place);
    return Placed{own - change(i), place};
  });
}

void QrFactors::factorInBlocks(const Tensor &a) {
  auto factorBlock = [&](const Interval &block, ArrayRef<Tensor> state) {
    Tensor panel = transposedMatrices(submatrices(state[0], {block.begin, a.dim(-2)}, block));
    SmallVector<Tensor> done = factorColumns(panel, block.size(), /*pivots=*/false);
    Tensor all = withSubmatrices(state[0], block.begin, block.begin, transposedMatrices(done[0]));
    Tensor known = withSubmatrices(state[1], 0, block.begin, done[1]);
    return Tensors{
        reflectByBlock(all, known, block, all, {block.end, a.dim(-1)}, /*isBackwards=*/false),
        known};
  };
  Tensors results = blocks.forEach(
      {a, emptyTensor(joined(batchOf(a), Index(1), a.dim(-1)), a.dtype())}, factorBlock);
  packed = results[0];
  weights = results[1];
  origins = unpermuted(batchOf(a), a.dim(-1));
}

QrFactors::QrFactors(const Tensor &a, const Index &steps, bool pivots)
    : steps(steps), blocks(steps, a) {
  if (!pivots && !blocks.isOne()) {
    factorInBlocks(a);
    return;
  }
  SmallVector<Tensor> results = factorColumns(transposedMatrices(a), steps, pivots);
  packed = transposedMatrices(results[0]);
  weights = results[1];
  origins = results[2];
}

Expr QrFactors::r(Indices batch, const Index &row, const Index &column) const {
  return select((row > column) & (column < steps), 0, packed(joined(batch, row, column)));
}

Index QrFactors::origin(Indices batch, const Index &column) const {
  return Index::of(origins(joined(batch, Index(0), column)));
}

Tensor QrFactors::applyQ(const Tensor &x) const {
  auto reflect = [&](const Interval &block, ArrayRef<Tensor> last) {
    return Tensors{
        reflectByBlock(packed, weights, block, last[0], {0, x.dim(-1)}, /*isBackwards=*/true)};
  };
  if (!blocks.isOne())
    return blocks.forEach(x, reflect, /*isBackwards=*/true).front();
  return forEachColumn(x, [&](const WorkMatrix &work, const Index &column) {
    forRange(0, steps, [&](const Index &step) {
      Index k = steps - 1 - step;
      auto below = [&](const Index &row) { return packed(joined(work.batch, row, k)); };
      Reflection{k, weights(joined(work.batch, Index(0), k)), below}.apply(work,
                                                                           {column, column + 1});
    });
  });
}
