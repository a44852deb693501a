// Loss functions, which graphs often keep after training.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Results l2Loss(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  Tensor flat = reshape(x, x.size());
  return reduce(Combiner::Add, {}, flat.shape(), [&](Indices, Indices k) {
    Expr element = flat(k);
    return element * element * 0.5;
  });
}

/// The loss of each row, and its gradient. `weigh` multiplies a value by the label at an index.
static Results crossEntropy(const Tensor &logits, function_ref<Expr(Indices, Expr)> weigh) {
  auto alongRows = [&](Combiner combiner, function_ref<Expr(Indices)> term) {
    return reduce(combiner, logits.dim(0), logits.dim(1),
                  [&](Indices row, Indices column) { return term({row[0], column[0]}); });
  };
  Tensor maxima = alongRows(Combiner::Max, logits);
  auto shifted = [&](Indices i) { return logits(i) - maxima(i[0]); };
  auto odds = [&](Indices i) { return apply<math::ExpOp>(shifted(i)); };
  Tensor sums = alongRows(Combiner::Add, odds);
  Tensor logSums = mapUnary(sums, apply<math::LogOp>);
  Tensor losses =
      alongRows(Combiner::Add, [&](Indices i) { return weigh(i, logSums(i[0]) - shifted(i)); });
  Tensor gradient = map(logits.shape(), [&](Indices i) {
    return odds(i) / sums(i[0]) - weigh(i, convert(1, logits.dtype()));
  });
  return {losses, gradient};
}

static Results denseCrossEntropy(const Node &node) {
  Tensor logits = mapBinary(node, Takes::Floats, [](Expr logit, Expr) { return logit; });
  Tensor labels = mapBinary(node, Takes::Floats, [](Expr, Expr label) { return label; });
  if (logits.rank() != 2)
    node.refuse("its inputs broadcast to " + describe(logits.shape()) + ", and must have rank 2");
  return crossEntropy(logits, [&](Indices i, Expr value) { return labels(i) * value; });
}

static Results sparseCrossEntropy(const Node &node) {
  const Tensor &logits = typedInput(node, 0, Takes::Floats, /*rank=*/2);
  const Tensor &labels = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  node.unify(logits.dim(0), labels.dim(0), "the numbers of rows and of labels");
  node.require(logits.dim(1) > 0, "needs at least one class");
  return crossEntropy(logits, [&](Indices i, Expr value) {
    Index label = Index::of(labels(i[0]));
    node.require(inBounds(label, logits.dim(1)), "a label is out of range");
    return select(label == i[1], value, 0);
  });
}

static const OpFamily losseOps([](OpTable &ops) {
  ops.add("L2Loss", l2Loss);
  ops.add("SoftmaxCrossEntropyWithLogits", denseCrossEntropy).keepsRank();
  ops.add("SparseSoftmaxCrossEntropyWithLogits", sparseCrossEntropy)
      .needsRank(0, 2)
      .needsRank(1, 1);
});
