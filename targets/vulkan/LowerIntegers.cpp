// Rebuilds a kernel op by op. A narrow integer is kept with zeros above it, and an index is a word.

#include "targets/gpu/WorkGroup.h"
#include "targets/vulkan/Lowerings.h"
#include "targets/vulkan/WideInteger.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::vulkan;

namespace {

/// What stands for a value: two words for an int64, and otherwise one value.
using Parts = SmallVector<Value, 2>;

class IntegerLowering {
public:
  /// Emits the ops of `block` at the current scope.
  void rebuild(Block &block);

private:
  Parts lower(Operation *op);
  Parts lowerCast(Operation *op);
  Parts lowerBitcast(arith::BitcastOp op);
  Parts lowerComparison(arith::CmpIOp op);
  Parts lowerWordArithmetic(Operation *op);
  WideInteger lowerWideArithmetic(Operation *op);
  Parts movePartByPart(Operation *op);
  Parts cloneWithParts(Operation *op);
  void define(ValueRange originals, ValueRange flat);

  Expr wordOf(Value original, bool isSigned) const;
  WideInteger wideOf(Value original, bool isSigned = false) const;

  DenseMap<Value, Parts> parts;
};

} // namespace

static bool isInteger(Type type) { return getElementTypeOrSelf(type).isIntOrIndex(); }

static unsigned bitsIn(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIndex() ? kWordBits : element.getIntOrFloatBitWidth();
}

static bool isWide(Type type) { return isInteger(type) && bitsIn(type) > kWordBits; }

static int64_t lanesIn(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

static SmallVector<Type> partTypes(TypeRange types) {
  SmallVector<Type> flat;
  for (Type type : types)
    if (isInteger(type) && bitsIn(type) > 1)
      flat.append(isWide(type) ? 2 : 1, withLanes(builder().getI32Type(), lanesIn(type)));
    else
      flat.push_back(type);
  return flat;
}

static Parts truncate(const WideInteger &x, Type type) {
  unsigned bits = bitsIn(type);
  if (bits > kWordBits)
    return {x.low.value(), x.high.value()};
  Expr low = bits == kWordBits ? x.low : x.low & llvm::maxUIntN(bits);
  return {(bits == 1 ? low != 0 : low).value()};
}

static bool readsSign(Operation *op) {
  return isa<arith::ExtSIOp, arith::IndexCastOp, arith::SIToFPOp, arith::DivSIOp, arith::RemSIOp,
             arith::ShRSIOp, arith::MinSIOp, arith::MaxSIOp, math::AbsIOp>(op);
}

static Operation *createLike(Operation *op, ValueRange operands, TypeRange results) {
  OperationState state(location(), op->getName(), operands, results, op->getAttrs());
  for ([[maybe_unused]] Region &region : op->getRegions())
    state.addRegion();
  return builder().create(state);
}

Expr IntegerLowering::wordOf(Value original, bool isSigned) const {
  Expr x = word(parts.at(original).front());
  int64_t spare = kWordBits - bitsIn(original.getType());
  if (!isSigned)
    return x;
  return spare > 0 ? Expr(x.value()) << spare >> spare : Expr(x.value());
}

WideInteger IntegerLowering::wideOf(Value original, bool isSigned) const {
  if (!isWide(original.getType()))
    return WideInteger::extend(wordOf(original, isSigned));
  return {word(parts.at(original)[0]), word(parts.at(original)[1])};
}

static Parts lowerConstant(arith::ConstantOp op) {
  SmallVector<APInt> lanes;
  if (auto dense = dyn_cast<DenseIntElementsAttr>(op.getValue()))
    llvm::append_range(lanes, dense);
  else
    lanes.push_back(cast<IntegerAttr>(op.getValue()).getValue());
  auto wordsFrom = [&](unsigned shift) {
    return vectorOf(llvm::map_to_vector(
        lanes, [&](const APInt &lane) { return word(llvm::Lo_32(lane.getZExtValue() >> shift)); }));
  };
  return truncate({wordsFrom(0), wordsFrom(kWordBits)}, op.getType());
}

Parts IntegerLowering::lowerCast(Operation *op) {
  Value source = op->getOperand(0);
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  if (!isInteger(type))
    return {(isWide(source.getType()) ? wideOf(source).toFloat(element, readsSign(op))
                                      : wordOf(source, readsSign(op)).to(element))
                .value()};
  if (isInteger(source.getType()))
    return truncate(wideOf(source, readsSign(op)), type);
  Expr real = parts.at(source).front();
  return truncate(
      isWide(type) ? WideInteger::fromFloat(real)
                   : WideInteger::extend(real.to(builder().getI32Type(), isa<arith::FPToUIOp>(op))),
      type);
}

Parts IntegerLowering::lowerBitcast(arith::BitcastOp op) {
  const Parts &source = parts.at(op.getIn());
  if (op.getIn().getType() == op.getType())
    return source;
  if (bitsIn(op.getType()) <= kWordBits)
    return cloneWithParts(op);
  SmallVector<Exprs, 2> lanes(isWide(op.getType()) ? 2 : 1);
  for (int64_t lane : llvm::seq(lanesIn(op.getType()))) {
    Exprs own = llvm::map_to_vector(source, [&](Value part) { return laneOf(part, lane); });
    Value packed = create<vector::FromElementsOp>(VectorType::get(std::ssize(own), own[0].type()),
                                                  valuesOf(own));
    Expr recast = Expr(packed).bitsAs(getElementTypeOrSelf(partTypes(op.getType()).front()));
    for (auto [number, part] : llvm::enumerate(lanes))
      part.push_back(laneOf(recast, number));
  }
  return llvm::map_to_vector<2>(lanes, [](const Exprs &part) { return vectorOf(part).value(); });
}

Parts IntegerLowering::lowerComparison(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  auto isOneOf = [&](std::initializer_list<arith::CmpIPredicate> predicates) {
    return llvm::is_contained(predicates, op.getPredicate());
  };
  bool isSigned = isOneOf({slt, sle, sgt, sge});
  if (!isWide(op.getLhs().getType())) {
    Value left = wordOf(op.getLhs(), isSigned).value();
    return {createOrFold<arith::CmpIOp>(op.getPredicate(), left,
                                        wordOf(op.getRhs(), isSigned).value())};
  }
  WideInteger a = wideOf(op.getLhs()), b = wideOf(op.getRhs());
  if (isOneOf({sgt, sle, ugt, ule}))
    std::swap(a, b);
  Expr holds = isOneOf({eq, ne}) ? a.equals(b) : a.isBelow(b, isSigned);
  return {(isOneOf({ne, sle, sge, ule, uge}) ? !holds : holds).value()};
}

Parts IntegerLowering::lowerWordArithmetic(Operation *op) {
  Type type = op->getResult(0).getType();
  SmallVector<Value> operands = llvm::map_to_vector<6>(
      op->getOperands(), [&](Value operand) { return wordOf(operand, readsSign(op)).value(); });
  Expr result = word(createLike(op, operands, operands.front().getType())->getResult(0));
  if (isa<math::CountLeadingZerosOp>(op))
    result = result - (kWordBits - bitsIn(type));
  return truncate({result}, type);
}

WideInteger IntegerLowering::lowerWideArithmetic(Operation *op) {
  WideInteger a = wideOf(op->getOperands().front()), b = wideOf(op->getOperands().back());
  bool isSigned = readsSign(op);
  using namespace arith;
  return llvm::TypeSwitch<Operation *, WideInteger>(op)
      .Case([&](AddIOp) { return a + b; })
      .Case([&](SubIOp) { return a - b; })
      .Case([&](MulIOp) { return a * b; })
      .Case([&](ShLIOp) { return a.shiftLeft(b.low); })
      .Case<ShRSIOp, ShRUIOp>([&](auto) { return a.shiftRight(b.low, isSigned); })
      .Case<DivSIOp, DivUIOp>([&](auto) { return a.divide(b, isSigned).first; })
      .Case<RemSIOp, RemUIOp>([&](auto) { return a.divide(b, isSigned).second; })
      .Case<MinSIOp, MinUIOp>([&](auto) { return select(a.isBelow(b, isSigned), a, b); })
      .Case<MaxSIOp, MaxUIOp>([&](auto) { return select(a.isBelow(b, isSigned), b, a); })
      .Case([&](math::AbsIOp) { return a.negatedIf(a.isNegative()); })
      .Case([&](math::CountLeadingZerosOp) { return WideInteger::extend(a.leadingZeros()); })
      .DefaultUnreachable("no such op on int64");
}

Parts IntegerLowering::movePartByPart(Operation *op) {
  Type type = op->getResult(0).getType();
  Parts results;
  for (auto [number, part] : llvm::enumerate(partTypes(type))) {
    SmallVector<Value> operands = llvm::map_to_vector<6>(op->getOperands(), [&](Value operand) {
      return number == 0 ? parts.at(operand).front() : parts.at(operand).back();
    });
    // In SPIR-V 1.0 each lane has its own condition.
    if (isa<arith::SelectOp>(op))
      operands[0] = Expr(operands[0]).splat(lanesIn(type)).value();
    results.push_back(createLike(op, operands, part)->getResult(0));
  }
  return results;
}

Parts IntegerLowering::cloneWithParts(Operation *op) {
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.append(parts.at(operand));
  Operation *copy = createLike(op, operands, partTypes(op->getResultTypes()));
  for (auto [original, region] : llvm::zip_equal(op->getRegions(), copy->getRegions())) {
    for (Block &block : original) {
      BuildScope scope(addBlock(region, partTypes(block.getArgumentTypes())));
      define(block.getArguments(), region.getArguments());
      rebuild(block);
    }
  }
  return copy->getResults();
}

Parts IntegerLowering::lower(Operation *op) {
  using namespace arith;
  auto arithmetic = [&](Operation *) {
    Type type = op->getResult(0).getType();
    return isWide(type) ? truncate(lowerWideArithmetic(op), type) : lowerWordArithmetic(op);
  };
  return llvm::TypeSwitch<Operation *, Parts>(op)
      .Case([&](ConstantOp constant) {
        return isInteger(constant.getType()) ? lowerConstant(constant) : cloneWithParts(op);
      })
      .Case([&](ub::PoisonOp poison) {
        return llvm::map_to_vector<2>(partTypes(poison.getType()), [](Type part) -> Value {
          return create<ConstantOp>(builder().getZeroAttr(part));
        });
      })
      .Case<ExtSIOp, ExtUIOp, TruncIOp, IndexCastOp, IndexCastUIOp, SIToFPOp, UIToFPOp, FPToSIOp,
            FPToUIOp>([&](auto) { return lowerCast(op); })
      .Case([&](BitcastOp bitcast) { return lowerBitcast(bitcast); })
      .Case([&](CmpIOp comparison) { return lowerComparison(comparison); })
      .Case<AddIOp, SubIOp, MulIOp, ShLIOp, ShRSIOp, ShRUIOp, DivSIOp, DivUIOp, RemSIOp, RemUIOp,
            MinSIOp, MinUIOp, MaxSIOp, MaxUIOp, math::AbsIOp, math::CountLeadingZerosOp>(arithmetic)
      .Case<AndIOp, OrIOp, XOrIOp, SelectOp, vector::ExtractOp, vector::FromElementsOp,
            vector::BroadcastOp>([&](auto) { return movePartByPart(op); })
      .Default([&](Operation *) { return cloneWithParts(op); });
}

void IntegerLowering::define(ValueRange originals, ValueRange flat) {
  for (Value original : originals) {
    size_t count = isWide(original.getType()) ? 2 : 1;
    parts[original] = flat.take_front(count);
    flat = flat.drop_front(count);
  }
}

void IntegerLowering::rebuild(Block &block) {
  for (Operation &op : block)
    define(op.getResults(), lower(&op));
}

void vulkan::lowerIntegers(func::FuncOp kernel) {
  Region original;
  original.takeBody(kernel.getBody());
  BuildScope scope(OpBuilder::atBlockEnd(&kernel.getBody().emplaceBlock()), kernel.getLoc());
  IntegerLowering().rebuild(original.front());
}
