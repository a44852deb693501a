// From one range of codes to another.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/quantized/CodeRange.h"

using namespace mlir;
using namespace tfaot;

static CodeRange wideRange(const Node &node) {
  if (node.input(0).dtype() != DType::Int32)
    node.refuse("its input must be qint32");
  return CodeRange::of(node, 0, 1);
}

static Results requantizationRange(const Node &node) {
  CodeRange range = wideRange(node);
  const Tensor &x = node.input(0);
  auto extreme = [&](prim::Combiner combiner) {
    return range.realOf(
        reduce(combiner, {}, x.shape(), [&](Indices, Indices i) { return x(i); })({}));
  };
  Expr least = min(extreme(prim::Combiner::Min), 0);
  Expr most = extreme(prim::Combiner::Max);
  return {tensorOf({}, least, DType::Float32), tensorOf({}, most, DType::Float32)};
}

/// In fixed point, with 16 fraction bits.
static Results requantize(const Node &node) {
  CodeRange from = wideRange(node);
  if (node.typeAttr("out_type") != DType::UInt8)
    node.refuse("its out_type must be quint8");
  CodeRange to{DType::UInt8, node.scalar(3), node.scalar(4)};
  node.require(to.minimum <= 0, "the minimum that it is asked for is above 0");
  node.require(to.maximum >= to.minimum, "the maximum that it is asked for is below the minimum");

  auto wide = [](const Expr &x) { return convert(x, DType::Float64); };
  Expr width = wide(to.maximum - to.minimum);
  auto fixed = [&](const Expr &x) { return convert(select(abs(x) < 0x1p62, x, 0), DType::Int64); };
  Expr factor = fixed(255 * 0x1p16 * wide(from.maximum - from.minimum) / width);
  Expr middle = (from.minimum + from.maximum) / 2 * convert(255 / width, DType::Float32);
  Expr offset = fixed(middle * 0x1p16) + (1 << 15) -
                fixed(roundHalfAway(0x1p16 * (wide(to.minimum) * 255) / width));
  return to.with(mapUnary(node.input(0), [&](const Expr &code) {
    Expr steps = (((convert(code, DType::Int64) * factor) >> 32) + offset) >> 16;
    return convert(clamp(steps, 0, UINT8_MAX), DType::UInt8);
  }));
}

/// The inputs are the axis, the tensors, their minima and their maxima.
static Results quantizedConcat(const Node &node) {
  size_t count = (node.inputCount() - 1) / 3;
  auto ranges = llvm::map_to_vector(llvm::seq<size_t>(1, count + 1), [&](size_t input) {
    byteInput(node, input);
    return CodeRange::of(node, input, input + count, input + (2 * count));
  });
  CodeRange all{DType::UInt8, convert(0, DType::Float32), ranges.front().maximum};
  for (const CodeRange &range : ranges)
    all = {all.dtype, min(all.minimum, range.minimum), max(all.maximum, range.maximum)};
  Edges parts{node.edge(0)};
  for (auto [number, range] : llvm::enumerate(ranges)) {
    Expr isSame = (range.minimum == all.minimum) & (range.maximum == all.maximum);
    auto recode = all.recodingFrom(range);
    parts.push_back(mapUnary(node.input(number + 1), [&](const Expr &code) {
      return select(isSame, code, convert(recode(code), DType::UInt8));
    }));
  }
  return all.with(lowerAs(node, "Concat", parts).front().tensor());
}

static const OpFamily requantizeOps([](OpTable &ops) {
  ops.add("QuantizedConcat", quantizedConcat);
  ops.add("RequantizationRange", requantizationRange);
  ops.add("Requantize", requantize);
});
