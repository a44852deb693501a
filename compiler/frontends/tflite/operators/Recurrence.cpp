#include "compiler/frontends/tflite/operators/Recurrence.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Lstm.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

Tensor runCell(const Node &node, const Cell &cell, const RecurrentInputs &inputs,
               ArrayRef<size_t> stateInputs, Indices sizes) {
  const Index &steps = inputs.main.dim(0), &batch = inputs.main.dim(1);
  Tensors carried;
  for (auto [number, size] : llvm::zip_equal(stateInputs, sizes)) {
    const Tensor &state = node.input(number);
    node.unify(state.size(), batch * size, "the size of its state, and the batch times the units");
    carried.push_back(reshape(state, {batch, size}));
  }
  carried.push_back(emptyTensor({steps, batch, sizes.front()}, carried.front().dtype()));
  carried = repeat(steps, carried, [&](const Index &step, ArrayRef<Tensor> before) {
    Index time = inputs.isBackward ? steps - 1 - step : step;
    Tensors after = cell.step(time, before.drop_back());
    after.push_back(withStep(before.back(), time, after.front()));
    return after;
  });
  for (auto [number, state] : llvm::zip_first(stateInputs, carried))
    writeVariable(node, number, reshape(state, node.input(number).shape()));
  return carried.back();
}

/// Between the node's layout and that with the time first.
static Tensor swapIfBatchMajor(const Node &node, const Tensor &sequence) {
  return node.boolAttr("time_major") ? sequence : transposed(sequence, {1, 0, 2});
}

static Tensor sequenceInput(const Node &node, size_t number) {
  return swapIfBatchMajor(node, node.input(number, /*rank=*/3));
}

Results oneStep(const Node &node, Direction direction) {
  const Tensor &x = node.input(0, /*rank=*/2);
  Tensor y = direction({reshape(x, inserted(x.shape(), 0, 1))});
  return reshape(y, y.shape().drop_front());
}

Results forwardOnly(const Node &node, Direction direction) {
  return swapIfBatchMajor(node, direction({sequenceInput(node, 0)}));
}

Results bothWays(const Node &node, size_t auxiliary, bool hasAuxiliaryWeights,
                 Direction direction) {
  RecurrentInputs forward{sequenceInput(node, 0)};
  RecurrentInputs backward{.main = forward.main, .isBackward = true};
  if (hasAuxiliaryWeights || hasInput(node, auxiliary)) {
    Tensor second = sequenceInput(node, auxiliary);
    unifyShapes(node, forward.main.shape().drop_back(), second.shape().drop_back(),
                "the times and the batches of its inputs");
    if (hasAuxiliaryWeights)
      forward.auxiliary = backward.auxiliary = second;
    else
      backward.main = second;
  }
  Tensor first = swapIfBatchMajor(node, direction(forward));
  Tensor last = swapIfBatchMajor(node, direction(backward));
  if (node.boolAttr("merge_outputs"))
    return compute(node, "ConcatV2", {first, last, int32Scalar(2)});
  return {first, last};
}

} // namespace tfaot::tflite
