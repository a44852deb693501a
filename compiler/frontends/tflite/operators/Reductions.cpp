// Operators that combine or rank the elements along some axes.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

static Index reducedCount(const Node &node) {
  const Tensor &x = node.input(0);
  Index count = 1;
  for (auto [isReduced, size] : llvm::zip_equal(axisSetInput(node, 1, x.rank()), x.shape()))
    count = isReduced ? count * size : count;
  return count;
}

/// The mantissa is shifted up first, so that the division keeps its bits.
static Multiplier dividedBy(const Multiplier &multiplier, const Index &count) {
  Expr divisor = asInt32(max(min(count, INT32_MAX), 1));
  Expr shift = min(31 - leadingZeros(divisor), 31 + multiplier.exponent);
  auto wide = [](const Expr &x) { return convert(x, DType::Int64); };
  return {asInt32((wide(multiplier.mantissa) << wide(shift)) / wide(divisor)),
          multiplier.exponent - shift};
}

static Tensor quantizedTotal(const Node &node, bool isMean) {
  auto [from, to] = Requantization(node);
  Multiplier ratio = multiplierOf(node, double{from.scale} / to.scale);
  if (isMean)
    ratio = dividedBy(ratio, reducedCount(node));
  return mapUnary(compute(node, "Sum", {from.centered(node.input(0)), node.edge(1)}),
                  [&](const Expr &sum) { return to.uncentered(sum * ratio); });
}

/// Each factor brings an equal share of the change of scale, and is rounded in turn.
static Results quantizedProductAlongAxes(const Node &node) {
  auto [from, to] = Requantization(node);
  const Tensor &x = node.input(0);
  std::optional<int64_t> count = reducedCount(node).constant();
  if (!count || *count == 0)
    node.refuse("the axes of a quantized product must have fixed sizes, and not be empty; give the "
                "model's inputs their shapes with --input");
  Multiplier share = multiplierOf(
      node, from.scale / std::pow(double{to.scale}, 1.0 / static_cast<double>(*count)));
  SmallVector<bool> isReduced = axisSetInput(node, 1, x.rank());
  auto order = llvm::to_vector(llvm::seq(x.rank()));
  llvm::sort(order, [&](int64_t a, int64_t b) {
    return std::pair(isReduced[a], a) < std::pair(isReduced[b], b);
  });
  Shape shape(compute(node, "Max", inputsOf(node)).shape());
  Index lines = product(shape);
  Tensor factors = reshape(transposed(x, order), {lines, *count});
  auto multiplyLine = [&](Indices line, ArrayRef<Buffer> result) {
    auto factor = [&](const Index &k) {
      return convert(from.centered(factors({line[0], k})), DType::Int64);
    };
    Exprs total = forRange(1, *count, factor(0), [&](const Index &k, Carried before) {
      return Exprs{convert(before[0] * factor(k) * share, DType::Int64)};
    });
    result[0].store(line, to.uncentered(total[0] * share));
  };
  return reshape(serial(lines, emptyTensor(lines, to.dtype), multiplyLine).front(), shape);
}

/// The axis may be a vector of one element.
static Results positionOfExtreme(const Node &node, StringRef kind) {
  return delegate(node, kind, {node.edge(0), int32Scalar(node.integer(1))},
                  typeAttribute("output_type", resultType(node)));
}

static Results topK(const Node &node) {
  return delegate(node, "TopKV2", {node.edge(0), scalarInput(node, 1)},
                  typeAttribute("index_type", resultType(node, 1)));
}

static const OpFamily reductionOperators([](OpTable &ops) {
  using enum OnQuantized;
  addQuantizable(ops, "tfl.SUM", "Sum",
                 [](const Node &node) { return quantizedTotal(node, /*isMean=*/false); });
  addQuantizable(ops, "tfl.MEAN", "Mean",
                 [](const Node &node) { return quantizedTotal(node, /*isMean=*/true); });
  addQuantizable(ops, "tfl.REDUCE_PROD", "Prod", quantizedProductAlongAxes);
  addEquivalent(ops, "tfl.REDUCE_MAX", "Max", UsesIntegers);
  addEquivalent(ops, "tfl.REDUCE_MIN", "Min", UsesIntegers);
  ops.add("tfl.ARG_MAX", positionOfExtreme, StringRef("ArgMax")).delegates();
  ops.add("tfl.ARG_MIN", positionOfExtreme, StringRef("ArgMin")).delegates();
  ops.add("tfl.TOPK_V2", topK).delegates();
  for (auto [name, kind] : std::initializer_list<std::pair<StringRef, StringRef>>{
           {"tfl.CUMSUM", "Cumsum"},
           {"tfl.REDUCE_ALL", "All"},
           {"tfl.REDUCE_ANY", "Any"},
           {"tfl.SEGMENT_SUM", "SegmentSum"},
           {"tfl.UNSORTED_SEGMENT_MAX", "UnsortedSegmentMax"},
           {"tfl.UNSORTED_SEGMENT_MIN", "UnsortedSegmentMin"},
           {"tfl.UNSORTED_SEGMENT_PROD", "UnsortedSegmentProd"},
           {"tfl.UNSORTED_SEGMENT_SUM", "UnsortedSegmentSum"},
       })
    addEquivalent(ops, name, kind, Refuses);
});

} // namespace tfaot::tflite
