// Ops whose result has the range of their input.

#include "compiler/algorithms/Pooling.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/common/PoolWindow.h"
#include "compiler/frontends/tensorflow/ops/quantized/CodeRange.h"

using namespace mlir;
using namespace tfaot;

static Results quantizedRelu(const Node &node, bool endsAtSix) {
  CodeRange range = CodeRange::of(node, 0, 1);
  Expr low = range.clampedCodeOf(0);
  Expr high = range.clampedCodeOf(6);
  return range.with(mapUnary(node.input(0), [&](const Expr &code) {
    return endsAtSix ? min(max(code, low), high) : max(code, low);
  }));
}

static Results quantizedPool(const Node &node, bool averages) {
  const Tensor &x = byteInput(node, 0);
  Window window = poolWindow(node, ImageFormat(node, 4), node.input(0, /*rank=*/4).shape());
  CodeRange range = CodeRange::of(node, 0, 1);
  if (!averages)
    return range.with(maxPool(window, x));
  Tensor sums = sumPool(window, mapUnary(x, [](Expr q) { return convert(q, DType::Int32); }));
  return range.with(map(sums.shape(), [&](Indices i) {
    return convert(sums(i) / convert(max(window.tapsInside(spatialOf(i)), 1), DType::Int32),
                   DType::UInt8);
  }));
}

static Results quantizedReshape(const Node &node) {
  Tensor codes = lowerAs(node, "Reshape", {node.edge(0), node.edge(1)}).front().tensor();
  return CodeRange::of(node, 0, 2).with(codes);
}

static const OpFamily sameRangeOps([](OpTable &ops) {
  ops.add("QuantizedAvgPool", quantizedPool, true).needsRank(0, 4);
  ops.add("QuantizedMaxPool", quantizedPool, false).needsRank(0, 4);
  ops.add("QuantizedRelu", quantizedRelu, false);
  ops.add("QuantizedRelu6", quantizedRelu, true);
  ops.add("QuantizedReshape", quantizedReshape);
});
