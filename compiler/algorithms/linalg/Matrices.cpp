#include "compiler/algorithms/linalg/Matrices.h"

#include "compiler/algorithms/ScalarMath.h"
#include "dialects/expr/Floats.h"
#include "dialects/expr/Sums.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::mapMatrices(Indices batch, const Index &rows, const Index &columns,
                          MatrixFormula element) {
  return map(joined(batch, rows, columns),
             [&](Indices i) { return element(i.drop_back(2), i[batch.size()], i.back()); });
}

Tensor tfaot::identities(Indices batch, const Index &rows, const Index &columns, DType dtype) {
  return mapMatrices(batch, rows, columns, [&](Indices, const Index &row, const Index &column) {
    return convert(row == column, dtype);
  });
}

Tensor tfaot::unpermuted(Indices batch, const Index &count) {
  return map(joined(batch, Index(1), count),
             [](Indices i) { return convert(i.back(), DType::Int32); });
}

Tensor tfaot::transposedMatrices(const Tensor &a) {
  return mapMatrices(batchOf(a), a.dim(-1), a.dim(-2),
                     [&](Indices batch, const Index &row, const Index &column) {
                       return a(joined(batch, column, row));
                     });
}

Tensor tfaot::rowVectors(const Tensor &a) { return reshape(a, joined(batchOf(a), a.dim(-1))); }

Tensor tfaot::columnProducts(const Tensor &a, const Tensor &b, const Index &depth) {
  return contract(joined(batchOf(a), a.dim(-1), b.dim(-1)), depth, [&](Indices i, Indices k) {
    Indices batch = i.drop_back(2);
    return std::pair(a(joined(batch, k, i[batch.size()])), b(joined(batch, k, i.back())));
  });
}

Tensor tfaot::tallMatrices(const Tensor &a) {
  const Index &m = a.dim(-2);
  const Index &n = a.dim(-1);
  return mapMatrices(batchOf(a), max(m, n), min(m, n),
                     [&](Indices batch, const Index &row, const Index &column) {
                       return a.readIf(m >= n, joined(batch, row, column),
                                       a.readIf(m < n, joined(batch, column, row), 0));
                     });
}

Tensor tfaot::eitherOf(const Expr &condition, const Tensor &a, const Tensor &b, Indices shape) {
  return map(shape, [&](Indices i) { return a.readIf(condition, i, b.readIf(!condition, i, 0)); });
}

Tensor tfaot::scalesOf(const Tensor &a) {
  Tensor largest = reduce(prim::Combiner::Max, batchOf(a), a.shape().take_back(2),
                          [&](Indices i, Indices k) { return abs(a(joined(i, k))); });
  return mapUnary(largest, [](const Expr &x) { return select(x <= 0, 1, x); });
}

Expr tfaot::hypotenuse(const Expr &x, const Expr &y) {
  elementary::Format format(x);
  Expr square = mulAdd(x, x, y * y);
  auto plainly = [&] { return Exprs{apply<math::SqrtOp>(square)}; };
  return ifElse(square > format.tiniest() / format.epsilon(), plainly, [&] {
    Expr longer = max(abs(x), abs(y));
    Expr ratio = min(abs(x), abs(y)) / longer;
    return Exprs{select(longer == 0, 0, longer * apply<math::SqrtOp>(1 + ratio * ratio))};
  })[0];
}

Expr tfaot::wilkinsonShift(const Expr &first, const Expr &coupling, const Expr &last) {
  Expr half = (first - last) / 2;
  Expr radius = hypotenuse(half, coupling);
  return last - coupling * (coupling / (half + select(half >= 0, radius, -radius)));
}

Expr WorkMatrix::operator()(const Index &row, const Index &column) const {
  return buffer.load(isTransposed ? joined(batch, column, row) : joined(batch, row, column));
}

void WorkMatrix::set(const Index &row, const Index &column, const Expr &element) const {
  buffer.store(isTransposed ? joined(batch, column, row) : joined(batch, row, column), element);
}

void WorkMatrix::swapColumns(const Index &p, const Index &q) const {
  forIndependent(0, rows, [&](const Index &row) {
    Expr displaced = (*this)(row, p);
    set(row, p, (*this)(row, q));
    set(row, q, displaced);
  });
}

void WorkMatrix::rotateColumns(const Index &p, const Index &q, const Rotation &rotation) const {
  forIndependent(0, rows, [&](const Index &row) {
    Expr first = (*this)(row, p);
    auto [x, y] = rotation(first, (*this)(row, q));
    set(row, p, x);
    set(row, q, y);
  });
}

void WorkMatrix::subtractProducts(const Interval &ownRows, const Interval &ownColumns, Line left,
                                  Line right) const {
  if (isTransposed)
    return transposed().subtractProducts(ownColumns, ownRows, right, left);
  forRange(ownRows.begin, ownRows.end, [&](const Index &row) {
    Expr factor = left(row);
    forIndependent(ownColumns.begin, ownColumns.end, [&](const Index &column) {
      // Fused, it would leave a residue where TensorFlow finds a pivot of exactly 0.
      Expr product = factor * right(column);
      set(row, column, (*this)(row, column) - product);
    });
  });
}

SmallVector<Tensor> tfaot::forEachMatrix(ArrayRef<Tensor> initial,
                                         function_ref<void(ArrayRef<WorkMatrix>)> body) {
  return serial(batchOf(initial.front()), initial, [&](Indices batch, ArrayRef<Buffer> buffers) {
    SmallVector<WorkMatrix, 0> matrices;
    for (auto [buffer, tensor] : llvm::zip_equal(buffers, initial))
      matrices.push_back({buffer, batch, tensor.dim(-2), tensor.dim(-1)});
    body(matrices);
  });
}

Tensor tfaot::forEachColumn(const Tensor &initial,
                            function_ref<void(const WorkMatrix &, const Index &)> body) {
  auto updateOne = [&](Indices i, ArrayRef<Buffer> buffers) {
    body({buffers[0], i.drop_back(), initial.dim(-2), initial.dim(-1)}, i.back());
  };
  return serial(joined(batchOf(initial), initial.dim(-1)), initial, updateOne).front();
}

Expr tfaot::dotProduct(const Expr &zero, const Index &begin, const Index &end,
                       function_ref<std::pair<Expr, Expr>(Index)> factors) {
  return sumTerms(end - begin, zero, [&](Indices k, Carried sum) {
    auto [left, right] = factors(begin + k[0]);
    return Exprs{mulAdd(left, right, sum[0])};
  })[0];
}

Index tfaot::bestOf(const Index &begin, const Index &end, function_ref<Expr(Index)> score) {
  Exprs first{begin, score(begin)};
  return Index::of(forRange(begin + 1, end, first, [&](const Index &k, Carried best) {
    Expr own = score(k);
    return Exprs{select(own > best[1], k, best[0]), select(own > best[1], own, best[1])};
  })[0]);
}

void tfaot::sortColumns(ArrayRef<WorkMatrix> matrices, const Index &count,
                        function_ref<Expr(Index)> score) {
  forRange(0, count - 1, [&](const Index &k) {
    Index best = bestOf(k, count, score);
    for (const WorkMatrix &matrix : matrices)
      matrix.swapColumns(k, best);
  });
}
