#include "compiler/frontends/tensorflow/ops/state/ApplyOptimizer.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct OptimizerOperands {
  OptimizerOperands(const Node &node, const Optimizer &optimizer, bool hasRows)
      : node(node), slots(node.inputs(0, optimizer.slotCount)),
        grad(node.input(optimizer.gradient)) {
    node.requireFloat(slots.front());
    node.requireSameType(slots.front(), grad);
    for (const Tensor &slot : slots)
      unifyShapes(node, slots.front().shape(), slot.shape(),
                  "the dimensions of a variable and of its slots");
    for (size_t number = slots.size(); number < node.inputCount(); ++number)
      if (number != optimizer.gradient && (!hasRows || number != optimizer.gradient + 1))
        scalars.push_back(node.input(number, /*rank=*/0));
  }

  OptimizerStep stepAt(Exprs slotValues, Indices inGradient) const {
    auto read = [&](const Tensor &scalar) { return convert(scalar({}), grad.dtype()); };
    return {node, std::move(slotValues), grad(inGradient), Exprs(llvm::map_range(scalars, read))};
  }

  const Node &node;
  SmallVector<Tensor> slots;
  Tensor grad;
  SmallVector<Tensor> scalars;
};

} // namespace

void Optimizer::applyToAll(const Node &node) const {
  OptimizerOperands operands(node, *this, /*hasRows=*/false);
  Shape shape = unifyShapes(node, operands.slots.front().shape(), operands.grad.shape(),
                            "the dimensions of a variable and of its gradient");
  for (size_t number = 0; number < slotCount; ++number) {
    Tensor next = map(shape, [&](Indices i) {
      Exprs values(llvm::map_range(operands.slots, [&](const Tensor &slot) { return slot(i); }));
      return rule(operands.stepAt(values, i))[number];
    });
    writeVariable(node, number, next);
  }
}

void Optimizer::applyToRows(const Node &node) const {
  OptimizerOperands operands(node, *this, /*hasRows=*/true);
  Shape shape(inputOfRankAtLeast(node, 0, 1).shape());
  Indices rowShape = Indices(shape).drop_front();
  const Tensor &rows = typedInput(node, gradient + 1, Takes::Integers, /*rank=*/1);
  unifyShapes(node, operands.grad.shape(), joined(rows.shape(), rowShape),
              "the dimensions of its gradient and of the rows that it is for");
  auto updateLine = [&](Indices inner, ArrayRef<Buffer> slots) {
    forRange(0, rows.dim(0), [&](const Index &pick) {
      Index row = Index::of(rows(pick));
      Expr isInside = inBounds(row, shape.front());
      node.require(isInside, "an index is out of range for the shape " + describe(shape));
      ifThen(isInside, [&] {
        Shape at = joined(row, inner);
        Exprs values(llvm::map_range(slots, [&](const Buffer &slot) { return slot.load(at); }));
        Exprs next = rule(operands.stepAt(values, joined(pick, inner)));
        for (auto [slot, value] : llvm::zip_equal(slots, next))
          slot.store(at, value);
      });
    });
  };
  for (auto [number, next] : llvm::enumerate(serial(rowShape, operands.slots, updateLine)))
    writeVariable(node, number, next);
}
