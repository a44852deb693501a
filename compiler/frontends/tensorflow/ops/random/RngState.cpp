// Ops that read or advance the state of a random generator.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Philox.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results keyAndCounter(const Node &node) {
  Tensor state = scrambledSeed(node, 0).state;
  return {sliced(state, 0, 2, 1), sliced(state, 0, 0, 2),
          tensorOf({}, {kPhiloxAlgorithm}, DType::Int32)};
}

static Results readAndSkip(const Node &node) {
  Tensor before = node.input(0);
  seededByVariable(node, convert(node.scalar(2), DType::UInt64) * Philox::kBlocksPerResult);
  return before;
}

static const OpFamily rngStateOps([](OpTable &ops) {
  ops.add("RngReadAndSkip", readAndSkip);
  ops.add("RngSkip", readAndSkip);
  ops.add("StatelessRandomGetKeyCounter", keyAndCounter).needsRank(0, 1);
  ops.add("StatelessRandomGetKeyCounterAlg", keyAndCounter).needsRank(0, 1);
  ops.add("StatelessRandomGetAlg",
          [](const Node &) -> Results { return tensorOf({}, {kPhiloxAlgorithm}, DType::Int32); });
});
