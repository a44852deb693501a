// Pools whose windows are cut at random, so that an image shrinks by a fraction (Graham, 2014).

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Window.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/Philox.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// Neither kind of cuts draws this many Philox blocks, since sizes have 32 bits.
constexpr int64_t kMaxCutBlocks = int64_t{1} << 32;

/// Evenly spread, with one random shift. The paper's formula, multiplied out into integers.
static Tensor shiftedCuts(const Philox &stream, const Index &size, const Index &count) {
  constexpr int kHighBits = 20;
  Index minimum = size / count;
  Index range = min((minimum + 2) * count - size, size - (minimum - 1) * count);
  return map(count + 1, [&](Indices i) {
    // A float64 from 0 up to 1 has these 52 bits.
    Exprs words = stream.words(0, 2);
    Expr high = convert(words[0] & ((1 << kHighBits) - 1), DType::Int64);
    Expr low = convert(words[1], DType::Int64);
    Expr shift =
        (high * convert(range, DType::Int64) + (low * convert(range, DType::Int64) >> 32)) >>
        kHighBits;
    Expr cut = (convert(size * i[0], DType::Int64) + shift) / convert(count, DType::Int64);
    return select(i[0] == 0, 0, select(i[0] == count, convert(size, DType::Int64), cut));
  });
}

/// Windows of two lengths, shuffled. Each swap settles one, which is then added to those before it.
static Tensor shuffledCuts(const Philox &stream, const Index &size, const Index &count) {
  Tensor lengths = map(count + 1, [&](Indices i) {
    Index length = size / count + oneIfPositive(size % count + 1 - i[0]);
    return convert(length * oneIfPositive(i[0]), DType::Int64);
  });
  return serial({}, lengths,
                [&](Indices, ArrayRef<Buffer> cuts) {
                  forRange(0, count, [&](const Index &n) {
                    Expr draw = stream.words(n, 1).front() % convert(count - n, DType::UInt32);
                    Index other = n + 1 + Index::of(convert(draw, DType::Int64));
                    Expr length = cuts[0].load(other);
                    cuts[0].store(other, cuts[0].load(n + 1));
                    cuts[0].store(n + 1, cuts[0].load(n) + length);
                  });
                })
      .front();
}

/// How many windows there are along the height and the width.
static Shape fractionalSizes(const Node &node, const Tensor &x) {
  auto list = dyn_cast_if_present<ArrayAttr>(node.attr("pooling_ratio"));
  if (!list || list.size() != 4 || !llvm::all_of(list, llvm::IsaPred<FloatAttr>))
    node.refuse("needs four numbers in pooling_ratio");
  Shape counts;
  for (auto [axis, attribute] : llvm::enumerate(list)) {
    double ratio = cast<FloatAttr>(attribute).getValueAsDouble();
    bool isSpatial = axis == 1 || axis == 2;
    bool isValid = isSpatial ? ratio >= 1 : ratio == 1;
    if (!isValid)
      node.refuse("needs a pooling_ratio of at least 1, and of 1 for the batch and the channel");
    const Index &size = x.shape()[axis];
    Index count = Index::of(convert(convert(size, DType::Float32) / ratio, DType::Int64));
    node.require((count > 0) & (size <= INT32_MAX), "cannot pool an axis of size {0}", size);
    if (isSpatial)
      counts.push_back(asExtent(min(count, size)));
  }
  return counts;
}

static Results fractionalPool(const Node &node, Combiner combiner) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  Shape counts = fractionalSizes(node, x);
  int64_t overlap = node.boolAttr("overlapping") ? 1 : 0;
  bool isShifted = node.boolAttr("pseudo_random");
  int64_t reserved = node.boolAttr("deterministic") ? 0 : kMaxCutBlocks;
  Philox stream = seededByAttributes(node, convert(reserved, DType::UInt64));
  SmallVector<Tensor, 2> cuts;
  Shape taps;
  for (auto [size, count] : llvm::zip_equal(spatialOf(x.shape()), counts)) {
    cuts.push_back((isShifted ? shiftedCuts : shuffledCuts)(stream, size, count));
    stream = stream.skipped(isShifted ? Index(1) : ceilDiv(count, 4));
    taps.push_back(size / count + 1 + overlap);
  }

  auto beginAt = [&](Indices i) {
    return Shape{Index::of(cuts[0](i[1])), Index::of(cuts[1](i[2]))};
  };
  auto extentAt = [&](Indices i) {
    Shape extent = beginAt(i);
    for (int axis : {0, 1}) {
      Index end = Index::of(cuts[axis](i[axis + 1] + 1)) + overlap;
      extent[axis] = min(end, x.dim(axis + 1)) - extent[axis];
    }
    return extent;
  };
  bool isAverage = combiner == Combiner::Add;
  Expr start = isAverage ? Expr(0) : lowestFinite(node, x.dtype());
  Tensor y = reduce(combiner, joined(x.dim(0), counts, x.dim(3)), taps, [&](Indices i, Indices k) {
    Shape begin = beginAt(i);
    Expr pixel =
        x.readIf(inBounds(k, extentAt(i)), {i[0], begin[0] + k[0], begin[1] + k[1], i[3]}, start);
    return isAverage ? pixel : orderedMax(start, pixel);
  });
  auto average = [&](Indices i) { return y(i) / convert(product(extentAt(i)), x.dtype()); };
  return {isAverage ? map(y.shape(), average) : y, cuts[0], cuts[1]};
}

static const OpFamily fractionalPoolingOps([](OpTable &ops) {
  ops.add("FractionalMaxPool", [](const Node &node) { return fractionalPool(node, Combiner::Max); })
      .needsRank(0, 4);
  ops.add("FractionalAvgPool", [](const Node &node) { return fractionalPool(node, Combiner::Add); })
      .needsRank(0, 4);
});
