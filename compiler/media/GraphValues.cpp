#include "compiler/media/GraphValues.h"

using namespace mlir;
using namespace tfaot;

StringRef tfaot::kindOf(Operation *op) {
  auto node = dyn_cast_if_present<graph::NodeOp>(op);
  return node ? node.getKind() : "";
}

bool tfaot::hasTrait(Operation *op, Trait trait) { return hasTrait(kindOf(op), trait); }

Value tfaot::stripCopies(Value value) {
  while (hasTrait(value.getDefiningOp(), Trait::CopiesElements) &&
         value.getDefiningOp()->getNumOperands() > 0)
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

static std::optional<PerChannel> evaluateToDepth(Value value, int depth) {
  auto node = stripCopies(value).getDefiningOp<graph::NodeOp>();
  if (kindOf(node) == "Const")
    return readChannels(node.getAttrs().get("value"));
  if (!node || node.getInputs().size() != 2 || depth == 0)
    return std::nullopt;
  std::optional<PerChannel> left = evaluateToDepth(node.getInputs()[0], depth - 1);
  std::optional<PerChannel> right = evaluateToDepth(node.getInputs()[1], depth - 1);
  return left && right ? combineChannels(node.getKind(), *left, *right) : std::nullopt;
}

std::optional<PerChannel> tfaot::evaluateChannels(Value value) {
  constexpr int kMaxDepth = 3;
  return evaluateToDepth(value, kMaxDepth);
}

std::optional<double> tfaot::evaluateScalar(Value value) {
  std::optional<PerChannel> numbers = evaluateChannels(value);
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}
