// Counting values in bins of equal width.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Scatter.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// The largest power of two that is not above a positive float32.
static Expr powerOfTwoBelow(const Expr &x) {
  constexpr int32_t kExponentBits = 0x7F800000;
  return (x.bitsAs(builder().getI32Type()) & kExponentBits).bitsAs(x.type());
}

/// TensorFlow finds a bin in float64. Fixed point is as exact, and every GPU has it.
static Expr histogramBin(const Expr &x, const Expr &low, const Expr &high, const Index &bins) {
  if (dtypeOf(x) == DType::Float64) {
    Expr count = Expr(bins).like(x);
    return convert(min((x - low) / (high / count - low / count), count), DType::Int64);
  }
  auto fixed = [&](const Expr &value) {
    if (!value.isFloat())
      return convert(value, DType::Int64);
    // The span times the number of bins then stays below 2^63.
    Expr unit = powerOfTwoBelow(convert(max(abs(low), abs(high)), DType::Float32));
    Expr scale = 0x1p59 / powerOfTwoBelow(convert(bins, DType::Float32));
    return convert(value.like(unit) / unit * scale, DType::Int64);
  };
  Expr start = fixed(low);
  return (fixed(x) - start) * convert(bins, DType::Int64) / max(fixed(high) - start, 1);
}

/// What lies outside the range counts for the bin at that end.
static Results histogram(const Node &node) {
  Tensor x = flattened(typedInput(node, 0, Takes::Numbers));
  const Tensor &range = node.input(1, /*rank=*/1);
  node.requireSameType(x, range);
  node.unify(range.dim(0), 2, "the length of value_range and 2");
  Exprs ends = hostElements(reshape(range, Index(2)));
  node.require(ends[0] < ends[1], "value_range must be increasing");
  Index bins = node.index(2);
  node.require((bins > 0) & (bins <= INT32_MAX), "cannot have {0} bins", bins);
  Expr span = convert(ends[1], DType::Float64) - convert(ends[0], DType::Float64);
  node.require(isFloat(x.dtype()) ? isFinite(span) : span * Expr(bins).like(span) < 0x1p62,
               "value_range is too wide");
  Tensor chosen = mapUnary(x, [&](Expr value) {
    node.require(!isNan(value), "a value is NaN");
    Expr inside = select(value > ends[0], min(value, ends[1]), ends[0]);
    return min(histogramBin(inside, ends[0], ends[1], bins), convert(bins - 1, DType::Int64));
  });
  return updateSlices(
      filled(asExtent(bins), 0, integerTypeAttr(node, "dtype")), 1, x.shape(),
      [&](Indices i) { return Shape{Index::of(chosen(i))}; },
      [](const Expr &count, Pick) { return count + 1; });
}

static const OpFamily histogramOps([](OpTable &ops) {
  ops.add("HistogramFixedWidth", histogram).needsRank(1, 1).needsRank(2, 0);
});
