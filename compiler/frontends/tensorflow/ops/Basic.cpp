// Constants, ops that pass their input on, assertions, and the ends of branches.

#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results constant(const Node &node) {
  std::optional<DType> dtype = symbolizeDType(node.intAttr("dtype"));
  if (!dtype || !isComputable(*dtype)) {
    // Not yet a refusal: an Assert's message is a string that nothing computes with.
    return Edge(
        Unusable{dtype ? ("a " + stringifyDType(*dtype) + " tensor").str() : "of unknown type"});
  }
  auto elements = dyn_cast_if_present<ElementsAttr>(node.attr("value"));
  if (!elements || elements.getElementType() != storageType(*dtype, elements.getContext()))
    node.refuse("has no value of the type that it declares");
  return constantEdge(elements, *dtype);
}

static Results passOn(const Node &node) {
  Results results;
  for (size_t number = 0; number < node.inputCount(); ++number)
    results.push_back(node.snapshot(number));
  return results;
}

static Results assertion(const Node &node) {
  // Even one that is known to fail waits for the run: it may stand in a loop that never turns.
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

static const OpFamily basicOps([](OpTable &ops) {
  ops.add("Const", constant).doesNoWork();
  for (StringRef kind :
       {"Identity", "IdentityN", "StopGradient", "PreventGradient", "Snapshot", "DeepCopy"})
    ops.add(kind, passOn).keepsRank().doesNoWork();
  ops.add("RefIdentity", [](const Node &node) { return node.edge(0); }).keepsRank().doesNoWork();
  ops.add("NoOp", [](const Node &) { return noResult(); }).doesNoWork();
  ops.add("Assert", assertion).needsRank(0, 0);
  ops.add("ToBool", toBool);
  ops.add("Switch", passBothWays).needsRank(1, 0).doesNoWork();
  ops.add("Merge", nullptr);
});
