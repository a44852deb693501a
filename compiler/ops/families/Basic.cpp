// Constants, ops that pass their input on, assertions, and branches decided when compiling.

#include "compiler/ops/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results constant(const Node &node) {
  std::optional<DType> dtype = symbolizeDType(node.intAttr("dtype"));
  if (!dtype || !isComputable(*dtype)) {
    // Not yet a refusal: an Assert's message is a string that nothing computes with.
    Edge edge;
    edge.unusable = dtype ? ("a " + stringifyDType(*dtype) + " tensor").str() : "of unknown type";
    return edge;
  }
  auto elements = dyn_cast_if_present<ElementsAttr>(node.attr("value"));
  if (!elements || elements.getElementType() != storageType(*dtype, elements.getContext()))
    node.refuse("has no value of the type that it declares");
  return constantTensor(elements, *dtype);
}

static Results passOn(const Node &node) {
  Results results;
  for (size_t number = 0; number < node.inputCount(); ++number)
    results.push_back(node.edge(number));
  return results;
}

/// A node without outputs still has a result if another is control-dependent on it.
static Results nothing(const Node &) {
  Edge edge;
  edge.unusable = "not a tensor";
  return edge;
}

static Results assertion(const Node &node) {
  // Even one that is known to fail waits for the run: it may stand in a loop that never turns.
  check(convert(node.scalar(0), DType::Bool), node.title() + ": the assertion failed");
  return nothing(node);
}

static Results switchOnConstant(const Node &node) {
  Expr predicate = node.scalar(1);
  if (!predicate.constant())
    node.refuse("branches on a value that is known only at run time, which is not supported "
                "yet; if that is a flag such as is_training, pin it with --set NAME=false");
  Results results{node.edge(0), node.edge(0)};
  results[predicate.isTrue() ? 0 : 1].isDead = true;
  return results;
}

static Results merge(const Node &node) {
  for (size_t number = 0; number < node.inputCount(); ++number)
    if (!node.edge(number).isDead)
      return {node.edge(number), tensorOf({}, {number}, DType::Int32)};
  return {node.edge(0), node.edge(0)};
}

void tfaot::addBasicOps(OpTable &ops) {
  ops.add("Const", constant);
  for (StringRef kind : {"Identity", "IdentityN", "RefIdentity", "StopGradient", "PreventGradient",
                         "Snapshot", "DeepCopy"})
    ops.add(kind, passOn).keepsRank();
  ops.add("NoOp", nothing);
  ops.add("Assert", assertion).needsRank(0, 0);
  ops.add("Switch", switchOnConstant).needsRank(1, 0);
  ops.add("Merge", merge).takesDeadInputs();
}
