// Ops that find which interval each value lies in, or count the values in each.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/Ordering.h"
#include "compiler/frontends/tensorflow/ops/Positions.h"
#include "compiler/frontends/tensorflow/ops/SparseTensor.h"
#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;

constexpr int64_t kMinBincountBlock = 256;

static Tensor flattened(const Tensor &x) { return reshape(x, x.size()); }

static Results searchSorted(const Node &node, bool passesEquals) {
  const Tensor &sorted = typedInput(node, 0, Takes::Numbers, /*rank=*/2);
  const Tensor &values = node.input(1, /*rank=*/2);
  node.requireSameType(sorted, values);
  node.unify(sorted.dim(0), values.dim(0), "the numbers of rows of its inputs");
  DType dtype = integerTypeAttr(node, "out_type", DType::Int32);
  Tensor places = partitionPoints(values.shape(), sorted.dim(1), [&](Indices i, const Index &k) {
    Expr element = sorted({i[0], k});
    return passesEquals ? !(values(i) < element) : element < values(i);
  });
  return mapUnary(places, [&](Expr place) { return convert(place, dtype); });
}

static Results bucketize(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  auto listed = dyn_cast_if_present<ArrayAttr>(node.attr("boundaries"));
  if (!listed || !llvm::all_of(listed, llvm::IsaPred<FloatAttr>))
    node.refuse("needs floats in the attribute 'boundaries'");
  auto numbers = llvm::map_to_vector(listed.getAsValueRange<FloatAttr>(),
                                     [](const APFloat &number) { return number.convertToFloat(); });
  if (!llvm::is_sorted(numbers))
    node.refuse("its boundaries are out of order");
  auto type = tensorType(Index(numbers.size()), builder().getF32Type());
  Tensor bounds = constantTensor(DenseElementsAttr::get(type, ArrayRef(numbers)), DType::Float32);
  DType common = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  Tensor buckets = partitionPoints(x.shape(), bounds.dim(0), [&](Indices i, const Index &k) {
    Expr value = convert(x(i), common);
    return !(value < convert(bounds(k), common));
  });
  return mapUnary(buckets, [](Expr bucket) { return convert(bucket, DType::Int32); });
}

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
      filled(asExtent(bins), 0, integerTypeAttr(node, "dtype", DType::Int32)), 1, x.shape(),
      [&](Indices i) { return Shape{Index::of(chosen(i))}; },
      [](const Expr &count, Pick) { return count + 1; });
}

static Index binCount(const Node &node) {
  size_t number = node.inputCount() - 2;
  node.unify(node.input(number).size(), 1, "the size of its size and a scalar's");
  return sizesInput(node, number).front();
}

/// Counts `values` in a tensor of `rows` and bins. The size and the weights are the last inputs.
/// A value beyond the size is passed over, and empty weights are all 1.
static Tensor countInBins(const Node &node, const Tensor &values, Indices rows,
                          function_ref<Shape(Indices)> rowOf) {
  size_t last = node.inputCount() - 1;
  Shape shape = joined(rows, binCount(node));
  requireAddressable(node, shape);
  Tensor weights = flattened(typedInput(node, last, Takes::Numbers));
  node.require((weights.size() == 0) | (weights.size() == values.size()),
               "has {0} weights for {1} values", {weights.size(), values.size()});
  requireAll(
      node, values.shape(), [&](Indices i) { return values(i) >= 0; }, "a value is negative");
  bool isBinary = node.boolAttr("binary_output", false);
  return updateSlices(
      filled(shape, 0, weights.dtype()), shape.size(), values.shape(),
      [&](Indices i) { return joined(rowOf(i), Index::of(values(i))); },
      [&](const Expr &total, Pick pick) {
        return isBinary ? Expr(1)
                        : total + weights.readPadded(linearize(pick.outer, values.shape()), 1);
      });
}

/// TensorFlow sums on each thread apart, which keeps a float total from swallowing its terms. Here
/// blocks do that. One is no shorter than the result, so their totals take no more room than it and
/// the values.
static Results bincount(const Node &node) {
  Tensor values = flattened(typedInput(node, 0, Takes::Integers));
  if (!isFloat(node.input(2).dtype()) || node.boolAttr("binary_output", false))
    return countInBins(node, values, {}, [](Indices) { return Shape(); });
  Index block = max(binCount(node), kMinBincountBlock);
  Tensor partial = countInBins(node, values, asExtent((values.size() + block - 1) / block),
                               [&](Indices i) { return Shape{i[0] / block}; });
  return reduce(prim::Combiner::Add, partial.dim(1), partial.dim(0),
                [&](Indices bin, Indices k) { return partial({k[0], bin[0]}); });
}

static Results denseBincount(const Node &node) {
  const Tensor &values = typedInput(node, 0, Takes::Integers);
  if (values.rank() < 2)
    return bincount(node);
  return countInBins(node, node.input(0, /*rank=*/2), values.dim(0),
                     [](Indices i) { return Shape{i[0]}; });
}

static Results sparseBincount(const Node &node) {
  typedInput(node, 1, Takes::Integers);
  SparseTensor x = SparseTensor::fromInputs(node, 0);
  if (x.rank() != 1 && x.rank() != 2)
    node.refuse("its input must have rank 1 or 2");
  return countInBins(node, x.values, Indices(x.shape).drop_back(),
                     [&](Indices i) { return removed(x.placeOf(i[0]), x.rank() - 1); });
}

static const OpFamily binOps([](OpTable &ops) {
  for (bool isUpper : {false, true})
    ops.add(isUpper ? "UpperBound" : "LowerBound",
            [=](const Node &node) { return searchSorted(node, isUpper); })
        .needsRank(0, 2)
        .needsRank(1, 2);
  ops.add("Bucketize", bucketize).keepsRank();
  ops.add("HistogramFixedWidth", histogram).needsRank(1, 1).needsRank(2, 0);
  ops.add("Bincount", bincount).needsRank(1, 0);
  ops.add("DenseBincount", denseBincount).needsRank(1, 0);
  ops.add("SparseBincount", sparseBincount).needsRank(0, 2).needsRank(1, 1).needsRank(2, 1);
});
