// Assertions, conditions, and the ends of branches.

#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results assertion(const Node &node) {
  // Even one that is known to fail waits for the run: it may stand in a loop with no iterations.
  check(convert(node.scalar(0), DType::Bool), node.title() + ": the assertion failed");
  return noResult();
}

/// `BlockLowering` says where each result is alive. It also lowers Merge.
static Results passBothWays(const Node &node) { return {node.edge(0), node.edge(0)}; }

/// What TensorFlow takes for the truth of a condition.
static Results toBool(const Node &node) {
  const Tensor &x = node.input(0);
  if (x.rank() > 0)
    return tensorOf({}, {x.size() > 0}, DType::Bool);
  return map({}, [&](Indices) { return convert(x({}), DType::Bool); });
}

static const OpFamily controlFlowOps([](OpTable &ops) {
  ops.add("NoOp", [](const Node &) { return noResult(); }).doesNoWork();
  ops.add("Assert", assertion).needsRank(0, 0);
  ops.add("ToBool", toBool);
  ops.add("Switch", passBothWays).needsRank(1, 0).doesNoWork();
  ops.add("Merge", nullptr);
});
