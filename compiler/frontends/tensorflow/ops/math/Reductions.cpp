// Ops that combine the elements along some axes.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/math/BroadcastGradients.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

/// The axes that input 1 names.
class ReducedAxes {
public:
  explicit ReducedAxes(const Node &node)
      : isReduced(axisSetInput(node, 1, node.input(0).rank())),
        keepsDims(node.boolAttr("keep_dims")) {
    for (auto [reduced, size] : llvm::zip_equal(isReduced, node.input(0).shape())) {
      (reduced ? reduction : shape).push_back(size);
      if (reduced && keepsDims)
        shape.push_back(1);
    }
  }

  Index count() const { return product(reduction); }

  Tensor reduce(Combiner combiner, const Tensor &x) const {
    if (reduction.empty())
      return x;
    return tfaot::reduce(combiner, shape, reduction,
                         [&](Indices i, Indices k) { return x(interleave(i, k)); });
  }

private:
  Shape interleave(Indices kept, Indices summed) const {
    Shape source;
    for (bool reduced : isReduced) {
      source.push_back(reduced ? summed.consume_front() : kept.consume_front());
      if (reduced && keepsDims)
        kept.consume_front();
    }
    return source;
  }

  SmallVector<bool> isReduced;
  bool keepsDims;
  Shape shape, reduction;
};

} // namespace

static Results sumAlongAxes(const Node &node) {
  if (undoesDynamicBroadcast(node))
    return undoBroadcast(node);
  return ReducedAxes(node).reduce(Combiner::Add, typedInput(node, 0, Takes::Numbers));
}

static Results mean(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  ReducedAxes axes(node);
  if (isFloat(x.dtype()))
    return mapUnary(axes.reduce(Combiner::Add, x),
                    [&](Expr sum) { return sum / Expr(axes.count()).like(sum); });
  // TensorFlow adds integers in 64 bits, and their mean of nothing is 0.
  DType wide = isUnsigned(x.dtype()) ? DType::UInt64 : DType::Int64;
  Tensor widened = mapUnary(x, [&](Expr element) { return convert(element, wide); });
  return mapUnary(axes.reduce(Combiner::Add, widened), [&](Expr sum) {
    return convert(sum / convert(max(axes.count(), 1), wide), x.dtype());
  });
}

static Results euclideanNorm(const Node &node) {
  Tensor squares = mapUnary(typedInput(node, 0, Takes::Floats), [](Expr x) { return x * x; });
  return mapUnary(ReducedAxes(node).reduce(Combiner::Add, squares), apply<math::SqrtOp>);
}

static const OpFamily reductionOps([](OpTable &ops) {
  auto addReduction = [&](StringRef kind, Takes takes, Combiner combiner) {
    ops.add(kind, [=](const Node &node) {
      return ReducedAxes(node).reduce(combiner, typedInput(node, 0, takes));
    });
  };
  ops.add("Sum", sumAlongAxes).linear();
  addReduction("Prod", Takes::Numbers, Combiner::Mul);
  addReduction("Max", Takes::Numbers, Combiner::Max);
  addReduction("Min", Takes::Numbers, Combiner::Min);
  addReduction("Any", Takes::Bools, Combiner::Max);
  addReduction("All", Takes::Bools, Combiner::Min);
  ops.add("Mean", mean).linear();
  ops.add("EuclideanNorm", euclideanNorm);
});
