// Between floats and the integers that stand for evenly spaced levels. A quantized type is imported
// as its plain integer.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

/// The first and the last integer that is used.
struct Codes {
  static Codes ofBits(int64_t bits, bool isSigned) {
    double count = std::ldexp(1.0, static_cast<int>(bits));
    return isSigned ? Codes{-count / 2, count / 2 - 1} : Codes{0, count - 1};
  }
  static Codes of(DType dtype) {
    return ofBits(storageType(dtype, builder().getContext()).getIntOrFloatBitWidth(),
                  !isUnsigned(dtype));
  }

  Codes narrowed(const Node &node) const {
    return {first + (node.boolAttr("narrow_range") ? 1 : 0), last};
  }
  double steps() const { return last - first; }

  /// The greatest factor that maps both ends of a range to codes, and 0 to 0.
  Expr scaleFor(const Expr &minimum, const Expr &maximum) const {
    auto limit = [](double code, const Expr &end) {
      double largest = dtypeOf(end) == DType::Float64 ? std::numeric_limits<double>::max()
                                                      : std::numeric_limits<float>::max();
      return select(code * end > 0, code / end, largest);
    };
    Expr below = limit(first, minimum);
    return min(below, limit(last, maximum));
  }

  double first, last;
};

/// A range for the whole tensor, or one for each position along the attribute `axis`.
struct Ranges {
  Ranges(const Node &node, const Tensor &x) : axis(node.intAttr("axis", -1)) {
    if (axis != -1)
      axis = node.axis(axis, x.rank());
  }

  /// The part of a shape, or of indices, that tells the ranges apart.
  Indices channelOf(Indices all) const { return axis < 0 ? Indices() : all.slice(axis, 1); }

  /// Takes them from input `first` and the next.
  void read(const Node &node, const Tensor &x, size_t first) {
    auto bound = [&](size_t number) {
      const Tensor &given = typedInput(node, number, Takes::Floats);
      node.unify(given.size(), product(channelOf(x.shape())), "the numbers of bounds and channels");
      return reshape(given, channelOf(x.shape()));
    };
    minimum = bound(first);
    maximum = bound(first + 1);
    node.requireSameType(minimum, maximum);
    if (isFloat(x.dtype()))
      node.requireSameType(x, minimum);
  }

  /// NaN is ignored.
  void measure(const Tensor &x) {
    Shape others = axis < 0 ? Shape(x.shape()) : removed(x.shape(), axis);
    auto extreme = [&](Combiner combiner) {
      return reduce(combiner, channelOf(x.shape()), others, [&](Indices i, Indices k) {
        Expr element = axis < 0 ? x(k) : x(inserted(k, axis, i[0]));
        return select(isNan(element), identityOf(combiner, element.type()), element);
      });
    };
    minimum = extreme(Combiner::Min);
    maximum = extreme(Combiner::Max);
  }

  void requireOrdered(const Node &node) const {
    requireAll(
        node, minimum.shape(), [&](Indices i) { return !(maximum(i) < minimum(i)); },
        "the maximum of its range is less than the minimum");
  }

  Tensor map(function_ref<Expr(const Expr &, const Expr &)> formula) const {
    return tfaot::map(minimum.shape(), [&](Indices i) {
      Expr low = minimum(i);
      return formula(low, maximum(i));
    });
  }

  /// `formula` gets each element, and the ends of its range.
  Tensor map(const Tensor &x,
             function_ref<Expr(const Expr &, const Expr &, const Expr &)> formula) const {
    return tfaot::map(x.shape(), [&](Indices i) {
      Expr element = x(i);
      Expr low = minimum(channelOf(i));
      return formula(element, low, maximum(channelOf(i)));
    });
  }

  int64_t axis;
  Tensor minimum, maximum;
};

} // namespace

static StringRef quantizationMode(const Node &node, const Ranges &ranges) {
  StringRef mode = node.choiceAttr("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"});
  if (mode == "MIN_FIRST" && ranges.axis >= 0)
    node.refuse("cannot have both mode=MIN_FIRST and an axis");
  return mode;
}

static Results dequantize(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Integers);
  Ranges ranges(node, x);
  ranges.read(node, x, 1);
  StringRef mode = quantizationMode(node, ranges);
  Codes codes = Codes::of(x.dtype());
  auto level = [&](const Expr &code, const Expr &minimum, const Expr &maximum) {
    if (mode == "SCALED") {
      Expr step = maximum / codes.last;
      return code * (codes.first == 0 ? step : max(minimum / codes.narrowed(node).first, step));
    }
    Expr step = (maximum - minimum) / codes.steps();
    if (mode == "MIN_COMBINED")
      return (code - codes.first) * step + minimum;
    Expr start = select(minimum == maximum, minimum, roundHalfAway(minimum / step) * step);
    return start - codes.first * step + code * step;
  };
  DType dtype = node.typeAttr("dtype");
  return ranges.map(x, [&](const Expr &code, const Expr &minimum, const Expr &maximum) {
    return convert(level(code.like(minimum), minimum, maximum), dtype);
  });
}

/// The range is widened to hold 0 and not to be tiny, and is returned as it was used.
static Results quantize(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  Ranges given(node, x);
  given.read(node, x, 1);
  given.requireOrdered(node);
  StringRef mode = quantizationMode(node, given);
  bool tiesToEven =
      node.choiceAttr("round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}) == "HALF_TO_EVEN";
  if (tiesToEven && mode != "SCALED")
    node.refuse("has round_mode=HALF_TO_EVEN, which needs mode=SCALED");
  DType dtype = integerTypeAttr(node, "T");
  Codes codes = mode == "SCALED" ? Codes::of(dtype).narrowed(node) : Codes::of(dtype);

  Ranges wide = given;
  wide.minimum = given.map([](const Expr &minimum, const Expr &) { return min(minimum, 0); });
  wide.maximum = given.map([&](const Expr &minimum, const Expr &maximum) {
    Expr gap = max(max(abs(minimum), abs(maximum)), 1) * node.floatAttr("ensure_minimum_range");
    return max(max(maximum, min(minimum, 0) + gap), 0);
  });
  auto codeOf = [&](const Expr &value, const Expr &minimum, const Expr &maximum) {
    if (mode == "SCALED") {
      Expr scaled = value * codes.scaleFor(minimum, maximum);
      return tiesToEven ? apply<math::RoundEvenOp>(scaled) : roundHalfAway(scaled);
    }
    Expr scale = codes.steps() / (maximum - minimum);
    if (mode == "MIN_FIRST")
      return roundHalfAway(value * scale) - (roundHalfAway(minimum * scale) - codes.first);
    // `max` keeps the product from being fused with the sum, which could change a tie.
    return roundHalfAway(max((clamp(value, minimum, maximum) - minimum) * scale, 0) + codes.first);
  };
  Tensor quantized = wide.map(x, [&](const Expr &value, const Expr &minimum, const Expr &maximum) {
    constexpr double kMaxFloatInInt32 = 0x1p31 - 0x1p7;
    Expr code = codeOf(value, minimum, maximum);
    Expr last = std::min(codes.last, kMaxFloatInInt32);
    return convert(select(code > codes.first, min(code, last), codes.first), dtype);
  });
  if (mode != "SCALED")
    return {quantized, wide.minimum, wide.maximum};
  auto levelOf = [&](double code) {
    return wide.map([&](const Expr &minimum, const Expr &maximum) {
      return code / codes.scaleFor(minimum, maximum);
    });
  };
  return {quantized, levelOf(codes.first), levelOf(codes.last)};
}

/// Each version of the op turned attributes into inputs: first the range, and then the bits.
static Results quantizeAndDequantize(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  bool bitsAreInput = node.inputCount() > 3;
  bool isSigned = node.boolAttr("signed_input");
  int64_t bits = bitsAreInput ? node.integer(3) : node.intAttr("num_bits");
  if (bits < 1 || bits > (isSigned ? 61 : 62))
    node.refuse("cannot have num_bits=" + Twine(bits));
  Codes codes = isSigned ? Codes::ofBits(bits, true).narrowed(node) : Codes::ofBits(bits, false);
  bool isOldest = node.inputCount() == 1;
  bool tiesToEven =
      !isOldest && node.choiceAttr("round_mode", {"HALF_TO_EVEN", "HALF_UP"}) == "HALF_TO_EVEN";

  Ranges ranges(node, x);
  bool isGiven = node.boolAttr("range_given");
  if (!isGiven) {
    ranges.measure(x);
  } else if (isOldest) {
    ranges.minimum = filled({}, node.floatAttr("input_min"), x.dtype());
    ranges.maximum = filled({}, node.floatAttr("input_max"), x.dtype());
  } else {
    ranges.read(node, x, 1);
  }
  if (isGiven)
    ranges.requireOrdered(node);
  return ranges.map(x, [&](const Expr &value, const Expr &minimum, const Expr &maximum) {
    Expr scale = codes.scaleFor(minimum, maximum);
    Expr step = select(scale == codes.scaleFor(Expr(0).like(maximum), maximum),
                       maximum / codes.last, minimum / codes.first);
    Expr inside = isGiven ? max(min(value, codes.last * step), codes.first * step) : value;
    Expr scaled = inside * scale;
    return (tiesToEven ? apply<math::RoundEvenOp>(scaled) : roundHalfUp(scaled)) * step;
  });
}

static Results quantizeAndDequantizeGradient(const Node &node) {
  const Tensor &gradients = typedInput(node, 0, Takes::Floats);
  const Tensor &x = node.input(1);
  node.requireSameType(gradients, x);
  Shape shape = unifyShapes(node, gradients.shape(), x.shape(), "the dimensions of its inputs");
  Ranges ranges(node, x);
  ranges.read(node, x, 2);
  Tensor passes = ranges.map(x, [](const Expr &value, const Expr &minimum, const Expr &maximum) {
    return ((value >= minimum) & (value <= maximum)).like(value);
  });
  Tensor zeros = filled(ranges.minimum.shape(), 0, x.dtype());
  return {map(shape, [&](Indices i) { return gradients(i) * passes(i); }), zeros, zeros};
}

static const OpFamily quantizeOps([](OpTable &ops) {
  ops.add("Dequantize", dequantize).keepsRank();
  ops.add("QuantizeV2", quantize);
  for (StringRef version : {"", "V2", "V3", "V4"})
    ops.add(("QuantizeAndDequantize" + version).str(), quantizeAndDequantize).keepsRank();
  ops.add("QuantizeAndDequantizeV4Grad", quantizeAndDequantizeGradient);
});
