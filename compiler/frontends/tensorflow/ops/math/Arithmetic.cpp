// Arithmetic on two or more tensors, element by element.

#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"
#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;

/// Each multiplication rounds, so beyond this a power is less exact than `powf`.
constexpr int kMaxMultipliedPower = 8;

static Expr truncatedQuotient(const Node &node, const Expr &a, const Expr &b) {
  return a.isFloat() ? apply<math::TruncOp>(a / b) : checkedQuotient(node, a, b);
}

static Expr truncatedRemainder(const Node &node, const Expr &a, const Expr &b) {
  return a % (a.isFloat() ? b : safeDivisor(node, b));
}

static bool holdsSizes(const Tensor &x) {
  return !isFloat(x.dtype()) && isKnownOnHost(x) &&
         llvm::all_of(hostElements(x), [](const Expr &a) { return Index::of(a).isNonNegative(); });
}

/// Whether truncating the quotient rounded it up. Sizes are spared the test, which would hide them
/// from index algebra.
static Expr wasRoundedUp(bool areSizes, const Expr &remainder, const Expr &b) {
  return areSizes ? boolean(false) : (remainder != 0) & ((remainder < 0) != (b < 0));
}

static Results floorDiv(const Node &node) {
  bool areSizes = holdsSizes(node.input(0)) && holdsSizes(node.input(1));
  return mapBinary(node, Takes::Numbers, [&](Expr a, Expr b) {
    Expr q = checkedQuotient(node, a, b);
    if (a.isFloat())
      return apply<math::FloorOp>(q);
    return select(wasRoundedUp(areSizes, a - q * b, b), q - 1, q);
  });
}

static Results floorMod(const Node &node) {
  bool areSizes = holdsSizes(node.input(0)) && holdsSizes(node.input(1));
  return mapBinary(node, Takes::Numbers, [&](Expr a, Expr b) {
    Expr r = truncatedRemainder(node, a, b);
    return select(wasRoundedUp(areSizes, r, b), r + b, r);
  });
}

/// Square and multiply, over the low `bits` of an integer exponent.
static Expr multipliedPower(Expr base, const Expr &exponent, unsigned bits) {
  Expr result = Expr(1).like(base);
  for (unsigned bit = 0; bit < bits; ++bit) {
    result = select(((exponent >> bit) & 1) != 0, result * base, result);
    base = base * base;
  }
  return result;
}

static Expr constantPower(const Expr &base, int64_t exponent) {
  uint64_t count = llvm::AbsoluteValue(exponent);
  Expr power = multipliedPower(base, convert(count, DType::UInt64), std::bit_width(count));
  return exponent < 0 ? 1 / power : power;
}

static Expr floatPower(const Expr &base, const Expr &exponent) {
  std::optional<double> known = exponent.floatConstant();
  if (known == 0.5)
    return select(base == lowest(base.type()), highest(base.type()), apply<math::SqrtOp>(base));
  if (known && std::trunc(*known) == *known && std::abs(*known) <= kMaxMultipliedPower)
    return constantPower(base, static_cast<int64_t>(*known));
  return createOrFold<math::PowFOp>(base.value(), exponent.value());
}

static Expr integerPower(const Node &node, const Expr &base, const Expr &exponent) {
  node.require(exponent >= 0, "an integer cannot be raised to a negative power");
  if (std::optional<int64_t> known = exponent.constant(); known >= 0)
    return constantPower(base, *known);
  return multipliedPower(base, exponent, base.type().getIntOrFloatBitWidth());
}

static Results power(const Node &node) {
  const Tensor &exponents = node.input(1);
  bool isUniform = exponents.size().is(1) && isKnownOnHost(exponents);
  Expr uniform = isUniform ? hostElements(exponents).front() : Expr();
  return mapBinary(node, Takes::Numbers, [&](Expr base, Expr each) {
    const Expr &exponent = isUniform ? uniform : each;
    return base.isFloat() ? floatPower(base, exponent) : integerPower(node, base, exponent);
  });
}

static Edge addLists(const Node &node) {
  TensorList sum = listInput(node, 0);
  for (size_t number = 1; number < node.inputCount(); ++number)
    sum = sumOfLists(node, sum, listInput(node, number));
  return sum;
}

static Results addN(const Node &node) {
  if (node.edge(0).list())
    return addLists(node);
  Shape shape(typedInput(node, 0, Takes::Numbers).shape());
  SmallVector<Tensor> terms = node.inputs(0, node.inputCount());
  for (const Tensor &term : terms)
    shape = unifyShapes(node, shape, term.shape(), "the dimensions of its inputs");
  // A kernel's arguments are limited, to 1,024 bytes on OpenCL.
  constexpr size_t kMaxTerms = 16;
  Tensor sum = terms.front();
  for (size_t first = 1; first < terms.size(); first += kMaxTerms) {
    sum = map(shape, [&](Indices i) {
      Expr total = sum(i);
      for (const Tensor &term : ArrayRef(terms).drop_front(first).take_front(kMaxTerms))
        total = total + term(i);
      return total;
    });
  }
  return sum;
}

static Results clipByValue(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  SmallVector<Tensor> operands = node.inputs(0, 3);
  for (const Tensor &bound : operands)
    if (bound.rank() != 0)
      unifyShapes(node, x.shape(), bound.shape(), "the dimensions of its input and its bounds");
  return map(x.shape(), [&](Indices i) {
    auto bound = [&](const Tensor &bounds) { return bounds(i.take_front(bounds.rank())); };
    Expr capped = orderedMin(x(i), bound(operands[2]));
    return orderedMax(capped, bound(operands[1]));
  });
}

static void addDivision(OpTable &ops, StringRef kind,
                        Expr (*formula)(const Node &, const Expr &, const Expr &)) {
  auto lower = [=](const Node &node) {
    return mapBinary(node, Takes::Numbers, [&](Expr a, Expr b) { return formula(node, a, b); });
  };
  ops.add(kind, lower).keepsRank();
}

static const OpFamily arithmeticOps([](OpTable &ops) {
  using enum Takes;
  addBinary(ops, "Add", Numbers, operator+).linear();
  addBinary(ops, "AddV2", Numbers, operator+).linear();
  addBinary(ops, "Sub", Numbers, operator-).linear();
  addBinary(ops, "Mul", Numbers, operator*);
  addBinary(ops, "Maximum", Numbers, max);
  addBinary(ops, "Minimum", Numbers, min);
  addBinary(ops, "SquaredDifference", Numbers, [](Expr a, Expr b) {
    Expr difference = a - b;
    return difference * difference;
  });
  addBinary(ops, "DivNoNan", Floats, [](Expr a, Expr b) { return select(b == 0, 0, a / b); });
  addBinary(ops, "MulNoNan", Floats, [](Expr a, Expr b) { return select(b == 0, 0, a * b); });
  addBinary(ops, "Xdivy", Floats, [](Expr a, Expr b) { return select(a == 0, 0, a / b); });
  addBinary(ops, "Xlogy", Floats,
            [](Expr a, Expr b) { return select(a == 0, 0, a * apply<math::LogOp>(b)); });
  addBinary(ops, "Xlog1py", Floats,
            [](Expr a, Expr b) { return select(a == 0, 0, a * apply<math::Log1pOp>(b)); });
  addDivision(ops, "Div", checkedQuotient);
  addDivision(ops, "RealDiv", checkedQuotient);
  addDivision(ops, "TruncateDiv", truncatedQuotient);
  addDivision(ops, "Mod", truncatedRemainder);
  addDivision(ops, "TruncateMod", truncatedRemainder);
  ops.add("FloorDiv", floorDiv).keepsRank();
  ops.add("FloorMod", floorMod).keepsRank();
  ops.add("Pow", power).keepsRank();
  ops.add("AddN", addN).keepsRank().linear();
  ops.add("AccumulateNV2", addN).keepsRank().linear();
  ops.add("ClipByValue", clipByValue).keepsRank();
});
