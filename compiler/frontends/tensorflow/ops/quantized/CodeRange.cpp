#include "compiler/frontends/tensorflow/ops/quantized/CodeRange.h"

#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;

static Expr asFloat32(const Expr &x) { return convert(x, DType::Float32); }
static Expr asFloat64(const Expr &x) { return convert(x, DType::Float64); }

static double lowestCode(DType dtype) { return dtype == DType::UInt8 ? 0 : INT32_MIN; }
static double stepsOf(DType dtype) { return dtype == DType::UInt8 ? UINT8_MAX : UINT32_MAX; }

const Tensor &tfaot::byteInput(const Node &node, size_t number) {
  if (node.input(number).dtype() != DType::UInt8)
    node.refuse("input " + Twine(number) + " must be quint8");
  return node.input(number);
}

CodeRange CodeRange::of(const Node &node, size_t codes, size_t minimum, size_t maximum) {
  DType dtype = node.input(codes).dtype();
  if (dtype != DType::UInt8 && dtype != DType::Int32)
    node.refuse("input " + Twine(codes) + " must be quint8 or qint32");
  return {dtype, asFloat32(node.scalar(minimum)), asFloat32(node.scalar(maximum))};
}

CodeRange CodeRange::ofProducts(const CodeRange &a, const CodeRange &b) {
  auto stepOf = [](const CodeRange &r) { return (r.maximum - r.minimum) / stepsOf(r.dtype); };
  Expr step = stepOf(a) * stepOf(b);
  return {DType::Int32, step * -0x1p31, step * 0x1p31};
}

/// The width of the range, with one more step.
static Expr spanOf(const CodeRange &range) {
  double steps = stepsOf(range.dtype);
  return asFloat64(range.maximum - range.minimum) * ((steps + 1) / steps);
}

Expr CodeRange::codeOf(const Expr &real) const {
  Expr scale = (stepsOf(dtype) + 1) / spanOf(*this);
  Expr steps = roundHalfAway(asFloat64(real) * scale) - roundHalfAway(asFloat64(minimum) * scale);
  // An empty range gives NaN, and so the lowest code.
  return convert(select(abs(steps) < 0x1p62, steps, 0) + lowestCode(dtype), DType::Int64);
}

Expr CodeRange::clampedCodeOf(const Expr &real) const {
  return convert(clamp(codeOf(real), lowestCode(dtype), lowestCode(dtype) + stepsOf(dtype)), dtype);
}

Expr CodeRange::realOf(const Expr &code) const {
  Expr step = spanOf(*this) / (stepsOf(dtype) + 1);
  Expr start = roundHalfAway(minimum / asFloat32(step)) * asFloat32(step);
  // `max` keeps the product from being fused with the sum.
  Expr real = asFloat64(start) + max((asFloat64(code) - lowestCode(dtype)) * step, 0);
  return select(minimum == maximum, minimum, asFloat32(real));
}

std::function<Expr(Expr)> CodeRange::recodingFrom(const CodeRange &other) const {
  Expr step = asFloat32(asFloat64(other.maximum - other.minimum) / stepsOf(other.dtype));
  Expr start = select(other.minimum == other.maximum, other.minimum,
                      roundHalfAway(other.minimum / step) * step) -
               lowestCode(other.dtype) * step;
  Expr scale =
      select(minimum == maximum, 0, asFloat32(stepsOf(dtype) / asFloat64(maximum - minimum)));
  double lowest = lowestCode(dtype);
  double highest = std::min(lowest + stepsOf(dtype), 0x1p31 - 0x1p7);
  Expr offset = roundHalfAway(minimum * scale) - lowest;
  return [=](const Expr &code) {
    Expr real = start + max(asFloat32(code) * step, std::numeric_limits<float>::lowest());
    Expr steps = roundHalfAway(real * scale) - offset;
    return convert(select(steps > lowest, min(steps, highest), lowest), DType::Int32);
  };
}

Results CodeRange::with(const Tensor &codes) const {
  return {codes, tensorOf({}, minimum, DType::Float32), tensorOf({}, maximum, DType::Float32)};
}
