#include "targets/opencl/Expressions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

constexpr unsigned kIntBits = 32;

/// In a form, $0 is the first operand, $s0 is it taken as signed, and $u0 is it kept from being
/// promoted to `int`, where it could overflow. $T is the result's type and $S the signed one.
/// Assigning to the result's variable converts, which is all that most casts need.
static constexpr std::pair<StringLiteral, StringLiteral> kForms[] = {
    {"arith.addi", "$0 + $1"},
    {"arith.subi", "$0 - $1"},
    {"arith.muli", "$u0 * $1"},
    {"arith.divui", "$0 / $1"},
    {"arith.remui", "$0 % $1"},
    {"arith.divsi", "$s0 / $s1"},
    {"arith.remsi", "$s0 % $s1"},
    {"arith.andi", "$0 & $1"},
    {"arith.ori", "$0 | $1"},
    {"arith.xori", "$0 ^ $1"},
    {"arith.shli", "$u0 << $1"},
    {"arith.shrui", "$0 >> $1"},
    {"arith.shrsi", "$s0 >> $1"},
    {"arith.minui", "$0 < $1 ? $0 : $1"},
    {"arith.maxui", "$0 > $1 ? $0 : $1"},
    {"arith.minsi", "$s0 < $s1 ? $0 : $1"},
    {"arith.maxsi", "$s0 > $s1 ? $0 : $1"},
    {"math.absi", "$s0 < 0 ? -$0 : $0"},
    {"math.ctlz", "clz($0)"},

    {"arith.addf", "$0 + $1"},
    {"arith.subf", "$0 - $1"},
    {"arith.mulf", "$0 * $1"},
    {"arith.divf", "$0 / $1"},
    {"arith.negf", "-$0"},
    {"arith.minnumf", "fmin($0, $1)"},
    {"arith.maxnumf", "fmax($0, $1)"},
    {"arith.minimumf", "$0 != $0 || $0 < $1 || ($0 == $1 && signbit($0)) ? $0 : $1"},
    {"arith.maximumf", "$0 != $0 || $0 > $1 || ($0 == $1 && signbit($1)) ? $0 : $1"},
    // Within one expression the driver may fuse them, and does where that is faster.
    {"llvm.intr.fmuladd", "$0 * $1 + $2"},
    {"math.fma", "fma($0, $1, $2)"},
    {"math.absf", "fabs($0)"},
    {"math.copysign", "copysign($0, $1)"},
    {"math.sqrt", "sqrt($0)"},
    {"math.floor", "floor($0)"},
    {"math.ceil", "ceil($0)"},
    {"math.trunc", "trunc($0)"},
    {"math.roundeven", "rint($0)"},
    {"math.isnan", "isnan($0)"},
    {"math.isinf", "isinf($0)"},
    {"math.isfinite", "isfinite($0)"},

    {"arith.extui", "$0"},
    {"arith.extsi", "$s0"},
    {"arith.trunci", "$0"},
    {"arith.index_castui", "$0"},
    {"arith.index_cast", "$s0"},
    {"arith.extf", "$0"},
    {"arith.truncf", "$0"},
    // Widened first. Where a float is a narrow integer on one path and a constant on the other,
    // Rusticl 22 reads the constant's float16 bits as an integer.
    {"arith.uitofp", "$u0"},
    {"arith.sitofp", "+$s0"},
    {"arith.fptoui", "$0"},
    {"arith.fptosi", "($S)$0"},
    {"arith.bitcast", "as_$T($0)"},

    {"arith.select", "$0 ? $1 : $2"},
    {"vector.broadcast", "($T)($0)"},
    {"ub.poison", "0"},
    {"gpu.thread_id", "get_local_id(0)"},
    // The runtime may launch a grid in pieces, each with an offset.
    {"gpu.block_id",
     "(uint)get_group_id(0) + (uint)get_global_offset(0) / (uint)get_local_size(0)"},
};

/// In the order of `arith::CmpIPredicate`.
static constexpr StringLiteral kIntegerTests[] = {
    "$0 == $1",   "$0 != $1", "$s0 < $s1", "$s0 <= $s1", "$s0 > $s1",
    "$s0 >= $s1", "$0 < $1",  "$0 <= $1",  "$0 > $1",    "$0 >= $1"};
static_assert(std::size(kIntegerTests) == arith::getMaxEnumValForCmpIPredicate() + 1);

/// In the order of `arith::CmpFPredicate`: false, the ordered tests, the unordered ones, true.
static constexpr StringLiteral kFloatTests[] = {"false",
                                                "$0 == $1",
                                                "$0 > $1",
                                                "$0 >= $1",
                                                "$0 < $1",
                                                "$0 <= $1",
                                                "$0 < $1 || $0 > $1",
                                                "$0 == $0 && $1 == $1",
                                                "!($0 < $1 || $0 > $1)",
                                                "!($0 <= $1)",
                                                "!($0 < $1)",
                                                "!($0 >= $1)",
                                                "!($0 > $1)",
                                                "$0 != $1",
                                                "$0 != $0 || $1 != $1",
                                                "true"};
static_assert(std::size(kFloatTests) == arith::getMaxEnumValForCmpFPredicate() + 1);

static unsigned widthOf(Type type) {
  return type.isIndex() ? kIntBits : type.getIntOrFloatBitWidth();
}

std::string opencl::typeName(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return typeName(vector.getElementType()) + std::to_string(vector.getNumElements());
  if (type.isF32() || type.isF64())
    return type.isF32() ? "float" : "double";
  switch (type.isIntOrIndex() ? widthOf(type) : 0) {
  case 1:
    return "bool";
  case 8:
    return "uchar";
  case 16:
    return "ushort";
  case 32:
    return "uint";
  case 64:
    return "ulong";
  default:
    llvm::report_fatal_error(Twine(formatv("OpenCL C has no type for {0}", type)));
  }
}

static std::string signedTypeName(Type type) { return opencl::typeName(type).substr(1); }

std::string opencl::asSigned(StringRef operand, Type type) {
  if (type.isInteger(1))
    return formatv("-(int){0}", operand);
  return formatv("({0}){1}", signedTypeName(type), operand);
}

static std::string integerLiteral(const APInt &number, Type type) {
  unsigned width = widthOf(type);
  uint64_t bits = number.zextOrTrunc(width).getZExtValue();
  if (width == 1)
    return bits ? "true" : "false";
  if (width < kIntBits)
    return formatv("({0}){1}", opencl::typeName(type), bits);
  return formatv("{0}{1}", bits, width == kIntBits ? "u" : "ul");
}

/// Hexadecimal, so that no driver has to round.
static std::string floatLiteral(const APFloat &number, Type type) {
  if (!number.isFinite())
    return formatv("as_{0}({1:x}{2})", opencl::typeName(type),
                   number.bitcastToAPInt().getZExtValue(), type.isF32() ? "u" : "ul");
  std::array<char, sizeof("-0x1.0123456789abcp-1022")> digits{};
  number.convertToHexString(digits.data(), /*HexDigits=*/0, /*UpperCase=*/false,
                            APFloat::rmNearestTiesToEven);
  std::string text = std::string(digits.data()) + (type.isF32() ? "f" : "");
  return number.isNegative() ? "(" + text + ")" : text;
}

static std::string vectorOf(Type type, ArrayRef<std::string> lanes) {
  return formatv("({0})({1})", opencl::typeName(type), llvm::join(lanes, ", "));
}

std::string opencl::literal(TypedAttr constant) {
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    return integerLiteral(integer.getValue(), integer.getType());
  if (auto real = dyn_cast<FloatAttr>(constant))
    return floatLiteral(real.getValue(), real.getType());
  SmallVector<std::string> lanes;
  for (Attribute lane : cast<DenseElementsAttr>(constant).getValues<Attribute>())
    lanes.push_back(literal(cast<TypedAttr>(lane)));
  return vectorOf(constant.getType(),
                  ArrayRef(lanes).take_front(llvm::all_equal(lanes) ? 1 : lanes.size()));
}

static StringRef formOf(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return kIntegerTests[static_cast<size_t>(test.getPredicate())];
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return kFloatTests[static_cast<size_t>(test.getPredicate())];
  // Rusticl folds a division by a literal 0 to 0, as in the mean of nothing.
  if (isa<arith::DivFOp>(op) && matchPattern(op->getOperand(1), m_PosZeroFloat()))
    return "$0 * INFINITY";
  StringRef name = op->getName().getStringRef();
  for (auto [known, form] : kForms)
    if (known == name)
      return form;
  llvm::report_fatal_error("OpenCL C has no form for " + name);
}

/// Takes what follows a `$` off the front of `form`, and returns what it stands for.
static std::string takePlaceholder(StringRef &form, Operation *op, ArrayRef<std::string> operands) {
  if (form.consume_front("T"))
    return opencl::typeName(op->getResult(0).getType());
  if (form.consume_front("S"))
    return signedTypeName(op->getResult(0).getType());
  bool isSigned = form.consume_front("s");
  bool isUnsigned = form.consume_front("u");
  size_t number = form.front() - '0';
  form = form.drop_front();
  Type type = op->getOperand(number).getType();
  if (isSigned)
    return opencl::asSigned(operands[number], type);
  // Vectors are never promoted.
  bool wouldBePromoted = type.isInteger() && widthOf(type) < kIntBits;
  return (isUnsigned && wouldBePromoted ? "(uint)" : "") + operands[number];
}

std::string opencl::expression(Operation *op, ArrayRef<std::string> operands) {
  Type type = op->getResult(0).getType();
  if (auto extract = dyn_cast<vector::ExtractOp>(op))
    return formatv("{0}.s{1:x-}", operands[0], extract.getStaticPosition()[0]);
  if (isa<vector::FromElementsOp>(op))
    return vectorOf(type, operands);

  std::string text;
  for (StringRef form = formOf(op); !form.empty();) {
    auto [plain, rest] = form.split('$');
    text += plain;
    form = rest;
    if (!form.empty())
      text += takePlaceholder(form, op, operands);
  }
  // Assigning to a `bool` tests for zero, where these keep the low bit.
  if (type.isInteger(1) &&
      isa<arith::TruncIOp, arith::IndexCastOp, arith::IndexCastUIOp, arith::AddIOp, arith::SubIOp>(
          op))
    return "(" + text + ") & 1";
  return text;
}
