// Arithmetic on sparse tensors. What is absent counts as 0, except in a maximum along axes and in a
// softmax, which ignore it.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/RowSplits.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/SparseTensor.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

using EntryFormula = Expr (*)(Expr, Expr);

static SparseTensor sparseNumbers(const Node &node, size_t first, Takes takes = Takes::Numbers) {
  typedInput(node, first + 1, takes);
  return SparseTensor::fromInputs(node, first);
}

static Tensor addEntries(const Tensor &dense, const SparseTensor &x) {
  return updateSlices(
      dense, x.rank(), x.count(), [&](Indices i) { return x.placeOf(i[0]); },
      [&](const Expr &old, Pick pick) { return old + x.values(pick.outer); });
}

static Results addToDense(const Node &node) {
  SparseTensor a = sparseNumbers(node, 0);
  const Tensor &b = node.input(3);
  node.requireSameType(a.values, b);
  unifyShapes(node, a.shape, b.shape(), "the dimensions of its operands");
  return addEntries(b, a);
}

static Results multiplyByDense(const Node &node) {
  const Tensor &indices = typedInput(node, 0, Takes::Integers, /*rank=*/2);
  const Tensor &values = typedInput(node, 1, Takes::Numbers, /*rank=*/1);
  Tensor b = node.input(3, /*rank=*/2);
  node.requireSameType(values, b);
  if (node.boolAttr("adjoint_b"))
    b = transposed(b, {1, 0});
  Index count = node.unify(indices.dim(0), values.dim(0), "the numbers of indices and of values");
  node.unify(indices.dim(1), 2, "the length of an index and 2");
  Shape shape = denseShapeInput(node, 2, reshape(indices, {count, 2}));
  int row = node.boolAttr("adjoint_a") ? 1 : 0;
  node.unify(shape[1 - row], b.dim(0), "the inner dimensions");
  requireAddressable(node, {shape[row], b.dim(1)});
  SparseTensor a{indices, values, shape};

  // The check is in the kernel, so that a sparse layer does not make the host wait.
  auto rowOf = [&](Indices entry) {
    Shape place = a.placeOf(entry[0]);
    node.require(inBounds(place, shape), "an index is out of range for its dense shape");
    return Shape{place[row]};
  };
  Tensor zeros = filled({shape[row], b.dim(1)}, 0, b.dtype());
  return updateSlices(zeros, 1, count, rowOf, [&](const Expr &sum, Pick pick) {
    Expr factor = b.readPadded({a.placeOf(pick.outer[0])[1 - row], pick.inner[0]}, 0);
    return sum + values(pick.outer) * factor;
  });
}

/// Its operands are dense: that they hold many zeros is only a hint.
static Results sparseMatMul(const Node &node) {
  auto operand = [&](size_t number, StringRef flag) {
    Tensor x = mapUnary(typedInput(node, number, Takes::Floats, /*rank=*/2),
                        [](Expr element) { return convert(element, DType::Float32); });
    return node.boolAttr(flag) ? transposed(x, {1, 0}) : x;
  };
  Tensor a = operand(0, "transpose_a");
  Tensor b = operand(1, "transpose_b");
  Index depth = node.unify(a.dim(1), b.dim(0), "the inner dimensions");
  return contract({a.dim(0), b.dim(1)}, depth, [&](Indices i, Indices k) {
    return std::pair{a({i[0], k[0]}), b({k[0], i[1]})};
  });
}

/// Gives only the new values. The dense operand is broadcast to the sparse one.
static Results combineWithDense(const Node &node, function_ref<Expr(Expr, Expr)> formula) {
  SparseTensor a = sparseNumbers(node, 0);
  const Tensor &b = node.input(3);
  node.requireSameType(a.values, b);
  unifyShapes(node, a.shape, broadcastShapes(node, a.shape, b.shape()),
              "its dense shape and what that is broadcast to");
  return map(a.count(), [&](Indices i) {
    Expr value = a.values(i);
    return formula(value, readBroadcast(b, a.shape, a.placeOf(i[0])));
  });
}

/// One entry for each run, at the place of its first.
static SparseTensor mergeRuns(const SparseTensor &x, const RowSplits &runs, Combiner combiner) {
  Tensor firsts = sliced(runs.splits, 0, 0, runs.count());
  return {slicesAt(x.indices, 1, firsts), runs.fold(combiner, x.values), x.shape};
}

static SparseTensor reduceSparse(const Node &node, Combiner combiner) {
  SparseTensor x = sparseNumbers(node, 0);
  // TensorFlow's maximum ignores NaN.
  if (combiner == Combiner::Max && isFloat(x.values.dtype()))
    x.values =
        mapUnary(x.values, [](Expr value) { return orderedMax(lowest(value.type()), value); });
  SmallVector<bool> isReduced(x.rank(), false);
  for (int64_t axis : node.integers(3))
    isReduced[node.axis(axis, x.rank())] = true;
  auto project = [&](auto all, int standIn) {
    decltype(all) kept;
    for (auto [index, reduced] : llvm::zip_equal(all, isReduced))
      if (!reduced)
        kept.push_back(index);
      else if (node.boolAttr("keep_dims"))
        kept.emplace_back(standIn);
    return kept;
  };
  SparseTensor projected =
      x.moved(project(x.shape, 1), [&](const Exprs &at) { return project(at, 0); }).sorted(node);
  return mergeRuns(projected, projected.runs(projected.rank()), combiner);
}

static Results reduceToDense(const Node &node, Combiner combiner) {
  SparseTensor reduced = reduceSparse(node, combiner);
  requireAddressable(node, reduced.shape);
  return addEntries(filled(reduced.shape, 0, reduced.values.dtype()), reduced);
}

/// The values come out in row-major order.
static Results sparseSoftmax(const Node &node) {
  SparseTensor x = sparseNumbers(node, 0, Takes::Floats).sorted(node);
  if (x.rank() < 2)
    node.refuse("its input must have rank 2 or more");
  RowSplits rows = x.runs(x.rank() - 1);
  Tensor owners = rows.owners(x.count());
  Tensor maxima = rows.fold(Combiner::Max, x.values);
  Tensor powers = map(x.count(), [&](Indices i) {
    Expr peak = maxima(Index::of(owners(i)));
    return apply<math::ExpOp>(x.values(i) - peak);
  });
  Tensor sums = rows.fold(Combiner::Add, powers);
  return map(x.count(), [&](Indices i) {
    Expr sum = sums(Index::of(owners(i)));
    return powers(i) / sum;
  });
}

namespace {
/// Two sparse tensors combined wherever either has an entry.
struct SparseUnion {
  SparseUnion(const Node &node, Combiner combiner) {
    SparseTensor a = sparseNumbers(node, 0);
    SparseTensor b = sparseNumbers(node, 3);
    node.requireSameType(a.values, b.values);
    unifyShapes(node, a.shape, b.shape, "the dimensions of its operands");
    SparseTensor both = a.followedBy(b).sorted(node);
    runs = both.runs(both.rank());
    merged = mergeRuns(both, runs, combiner);
  }

  Expr isInBoth(const Index &entry) const { return runs.length(entry) > 1; }

  RowSplits runs;
  SparseTensor merged;
};
} // namespace

/// A sum of two entries is dropped if it is smaller than the threshold.
static Results addSparse(const Node &node) {
  SparseUnion sum(node, Combiner::Add);
  Tensor threshold = scalarInput(node, 6);
  Tensor isKept = map(sum.merged.count(), [&](Indices i) {
    Expr size = abs(sum.merged.values(i));
    Expr isLarge = size >= threshold({}).like(size);
    return isLarge | !sum.isInBoth(i[0]);
  });
  return sum.merged.entriesAt(positionsWhere(isKept)).results();
}

static Results sparseExtreme(const Node &node, Combiner combiner, EntryFormula extreme) {
  SparseUnion either(node, combiner);
  Tensor values = map(either.merged.count(), [&](Indices i) {
    Expr value = either.merged.values(i);
    return select(either.isInBoth(i[0]), value, extreme(value, 0));
  });
  return {either.merged.indices, values};
}

static const OpFamily sparseArithmeticOps([](OpTable &ops) {
  auto add = [&](const Twine &kind, Lowering lower) -> OpEntry & {
    return ops.add(kind.str(), std::move(lower)).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
  };
  add("SparseTensorDenseAdd", addToDense).linear();
  add("SparseTensorDenseMatMul", multiplyByDense).needsRank(3, 2);
  ops.addComplex("SparseTensorDenseMatMul", multiplyByParts);
  ops.add("SparseMatMul", sparseMatMul).needsRank(0, 2).needsRank(1, 2);
  add("SparseDenseCwiseAdd", [](const Node &node) { return combineWithDense(node, std::plus()); });
  add("SparseDenseCwiseMul",
      [](const Node &node) { return combineWithDense(node, std::multiplies()); });
  add("SparseDenseCwiseDiv", [](const Node &node) {
    return combineWithDense(node, [&](Expr a, Expr b) { return checkedQuotient(node, a, b); });
  });
  auto addReduction = [&](StringRef kind, Combiner combiner, Arithmetic arithmetic) {
    add(kind, [=](const Node &node) { return reduceToDense(node, combiner); }).does(arithmetic);
    add(kind + "Sparse", [=](const Node &node) {
      return reduceSparse(node, combiner).results();
    }).does(arithmetic);
  };
  addReduction("SparseReduceSum", Combiner::Add, Arithmetic::Linear);
  addReduction("SparseReduceMax", Combiner::Max, Arithmetic::General);
  add("SparseSoftmax", sparseSoftmax);
  add("SparseAdd", addSparse);
  add("SparseSparseMaximum",
      [](const Node &node) { return sparseExtreme(node, Combiner::Max, max); });
  add("SparseSparseMinimum",
      [](const Node &node) { return sparseExtreme(node, Combiner::Min, min); });
});
