#include "compiler/transforms/CenteredBytes.h"

#include "dialects/expr/Nests.h"
#include "dialects/expr/Views.h"

using namespace mlir;
using namespace tfaot;

static Value elementOf(prim::MapOp map) { return prim::yieldOf(map.getEpilogue()).getValues()[0]; }

static prim::MapOp mapBehind(prim::ReadOp read) {
  Value tensor = viewedTensor(read);
  auto map = tensor ? tensor.getDefiningOp<prim::MapOp>() : nullptr;
  return map && !map.getDest() && map.getEpilogue().getOps<prim::CheckOp>().empty() ? map : nullptr;
}

/// The minuend and the constant subtrahend.
static std::pair<Value, int64_t> splitDifference(Value element) {
  if (auto difference = element.getDefiningOp<arith::SubIOp>())
    if (std::optional<int64_t> constant = Expr(difference.getRhs()).constant())
      return {difference.getLhs(), *constant};
  return {element, 0};
}

std::optional<CenteredBytes> CenteredBytes::behind(Value element) {
  auto read = element.getDefiningOp<prim::ReadOp>();
  prim::MapOp map = read && element.getType().isInteger(32) ? mapBehind(read) : nullptr;
  if (!map)
    return std::nullopt;
  auto [widened, zeroPoint] = splitDifference(elementOf(map));
  bool isUnsigned = widened.getDefiningOp<arith::ExtUIOp>() != nullptr;
  if (!prim::withoutWidening(widened).getType().isInteger(8) ||
      !(isUnsigned ? llvm::isUInt<8>(zeroPoint) : llvm::isInt<8>(zeroPoint)))
    return std::nullopt;
  return CenteredBytes{read, zeroPoint, isUnsigned};
}

/// What the map widens, without a copy if that is a whole tensor.
static Tensor bytesIn(prim::MapOp centering, DType dtype) {
  Region &formula = centering.getEpilogue();
  Value byte = prim::withoutWidening(splitDifference(elementOf(centering)).first);
  Shape shape = shapeOf(centering);
  if (auto read = byte.getDefiningOp<prim::ReadOp>();
      read && read->getParentRegion() == &formula && !read.getGuard() &&
      areSame(shapeOf(read.getSource()), shape) &&
      areSame(indicesOf(read.getIndices()), parallelIndices(centering, formula)))
    return {read.getSource(), dtype};
  return {map(shape, [&](Indices i) { return Replay(formula, i).value(byte); }).value(), dtype};
}

Tensor CenteredBytes::storedTensor() const {
  return sameViews(read, bytesIn(mapBehind(read), isUnsigned ? DType::UInt8 : DType::Int8),
                   zeroPoint);
}

Expr CenteredBytes::storedAt(const Tensor &stored, Replay &replay) const {
  Access access = replay.access(read);
  return {stored.readIf(access.guard, access.indices, zeroPoint).value(), isUnsigned};
}
