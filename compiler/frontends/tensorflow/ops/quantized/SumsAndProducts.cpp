// Ops that make int32 codes of two tensors of bytes. Inputs 2 to 5 are the ranges of those.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/quantized/CodeRange.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct CodePair {
  explicit CodePair(const Node &node)
      : x(byteInput(node, 0)), y(byteInput(node, 1)), ofX(CodeRange::of(node, 0, 2)),
        ofY(CodeRange::of(node, 1, 4)) {}

  /// A symmetric range with that many bits above the largest number.
  CodeRange rangeOfSums(int bits) const {
    Expr reach = max(max(ofX.maximum, ofY.maximum), -min(ofX.minimum, ofY.minimum)) * (1 << bits);
    return {DType::Int32, -reach, reach};
  }

  Tensor x, y;
  CodeRange ofX, ofY;
};

} // namespace

static Expr asWord(const Expr &x) { return convert(x, DType::Int32); }

static Tensor minus(const Tensor &codes, const Expr &offset) {
  return mapUnary(codes, [&](const Expr &code) { return asWord(code) - offset; });
}

static Tensor computeAs(const Node &node, StringRef kind, const Tensor &a, const Tensor &b) {
  return lowerAs(node, kind, {a, b}).front().tensor();
}

static Results quantizedMul(const Node &node) {
  CodePair pair(node);
  return CodeRange::ofProducts(pair.ofX, pair.ofY)
      .with(computeAs(node, "Mul", minus(pair.x, asWord(pair.ofX.codeOf(0))),
                      minus(pair.y, asWord(pair.ofY.codeOf(0)))));
}

/// The zero point of `x` is known only at run time. So the product takes its bytes as they are, and
/// a second one, with one channel, takes the zero point.
static Results multiplyCodes(const Node &node, StringRef kind, const CodePair &pair, int64_t xAxis,
                             int64_t yAxis) {
  Tensor weights = minus(pair.y, asWord(pair.ofY.codeOf(0)));
  Tensor sums = computeAs(node, kind, minus(pair.x, 0), weights);

  Shape thinX(pair.x.shape());
  Shape thinY(pair.y.shape());
  thinX[xAxis] = thinY[yAxis] = 1;
  Tensor totals = reduce(prim::Combiner::Add, thinY, pair.y.dim(yAxis), [&](Indices i, Indices k) {
    return weights(inserted(removed(i, yAxis), yAxis, k[0]));
  });
  Tensor excess =
      computeAs(node, kind, filled(thinX, asWord(pair.ofX.codeOf(0)), DType::Int32), totals);
  return CodeRange::ofProducts(pair.ofX, pair.ofY).with(computeAs(node, "Sub", sums, excess));
}

static Results quantizedMatMul(const Node &node) {
  node.input(0, /*rank=*/2);
  node.input(1, /*rank=*/2);
  return multiplyCodes(node, "MatMul", CodePair(node), node.boolAttr("transpose_a") ? 0 : 1,
                       node.boolAttr("transpose_b") ? 1 : 0);
}

/// Where the strides leave pixels over, this op skips about half of them at the start.
static Tensor withoutSkippedPixels(const Node &node, const Tensor &x, const Tensor &filter) {
  SmallVector<int64_t> strides = node.intsAttr("strides");
  if (strides.size() != 4 || *llvm::min_element(strides) < 1 || strides[1] != strides[2])
    node.refuse("its strides must be 1, s, s, 1");
  bool isValid = node.choiceAttr("padding", {"VALID", "SAME"}) == "VALID";
  if (strides[1] < 3)
    return x;
  Shape shape(x.shape());
  Shape skipped(4);
  for (int64_t axis : {1, 2}) {
    const Index &taps = filter.dim(axis - 1);
    Index over =
        isValid ? (x.dim(axis) - taps) % strides[1] - 1 : (x.dim(axis) - 1) % strides[1] + 1 - taps;
    skipped[axis] = max(over, 0) / 2;
    shape[axis] = asExtent(shape[axis] - skipped[axis]);
  }
  return map(shape,
             [&](Indices i) { return x({i[0], i[1] + skipped[1], i[2] + skipped[2], i[3]}); });
}

static Results quantizedConv2D(const Node &node) {
  CodePair pair(node);
  node.unify(node.input(0, 4).dim(3), node.input(1, 4).dim(2),
             "the numbers of channels in its input and its filter");
  pair.x = withoutSkippedPixels(node, pair.x, pair.y);
  return multiplyCodes(node, "Conv2D", pair, 3, 2);
}

static Results quantizedBiasAdd(const Node &node) {
  CodePair pair(node);
  CodeRange range = pair.rangeOfSums(17);
  Expr zero = range.clampedCodeOf(0);
  auto recodeBias = range.recodingFrom(pair.ofY);
  Tensor bias = mapUnary(pair.y, [&](const Expr &code) { return recodeBias(code) + zero; });
  return range.with(
      computeAs(node, "BiasAdd", mapUnary(pair.x, range.recodingFrom(pair.ofX)), bias));
}

/// Codes are recoded along the line through the first two, but a lone one by itself.
static Tensor recodeAddend(const Tensor &codes, const CodeRange &from, const CodeRange &to,
                           const Expr &isLone) {
  Expr first = to.codeOf(from.realOf(0));
  Expr step = convert(asWord(to.codeOf(from.realOf(1)) - first), DType::Int64);
  Expr lone = to.clampedCodeOf(from.realOf(codes.readIf(isLone, Shape(codes.rank()), 0)));
  return mapUnary(codes, [&](const Expr &code) {
    return select(isLone, lone, asWord(first + convert(code, DType::Int64) * step));
  });
}

static Results quantizedAdd(const Node &node) {
  CodePair pair(node);
  CodeRange range = pair.rangeOfSums(14);
  Expr isXLone = pair.x.size() == 1;
  return range.with(
      computeAs(node, "AddV2", recodeAddend(pair.x, pair.ofX, range, isXLone),
                recodeAddend(pair.y, pair.ofY, range, (pair.y.size() == 1) & !isXLone)));
}

static const OpFamily sumsAndProductsOps([](OpTable &ops) {
  ops.add("QuantizedAdd", quantizedAdd);
  ops.add("QuantizedBiasAdd", quantizedBiasAdd);
  ops.add("QuantizedConv2D", quantizedConv2D).needsRank(0, 4);
  ops.add("QuantizedMatMul", quantizedMatMul).needsRank(0, 2).needsRank(1, 2);
  ops.add("QuantizedMul", quantizedMul);
});
