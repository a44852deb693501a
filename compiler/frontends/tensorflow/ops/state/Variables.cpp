// Ops that make, read and assign variables.

#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// What TensorFlow 2 calls a variable that shares its value with no other.
constexpr StringLiteral kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

namespace {
enum class VariableKind : uint8_t { Reference, Resource };
} // namespace

/// Without a value from the importer, it is a resource that lasts for one call.
static Results declareVariable(const Node &node, VariableKind kind) {
  bool isReference = kind == VariableKind::Reference;
  std::optional<DType> dtype = symbolizeDType(node.intAttr("dtype"));
  if (!dtype || !isComputable(*dtype))
    return Edge(Unusable{formatv("a {0} variable", dtype.value_or(DType::Variant))});
  if (auto value = dyn_cast_if_present<ElementsAttr>(node.attr("value"))) {
    auto shared = dyn_cast_if_present<StringAttr>(node.attr("shared_name"));
    bool isShared = shared && !shared.empty() && shared != kAnonymous;
    return node.variable({isShared ? shared.getValue() : node.name(), *dtype, value}, isReference);
  }
  Unusable nothing{formatv("the variable '{0}', whose value a GraphDef does not hold; give "
                           "--checkpoint, or pass the .meta file or the SavedModel",
                           node.name()),
                   Unusable::Cause::UnknownVariable};
  return Edge(Handle{node.makeResource(nothing).resource, isReference});
}

/// Branches and loops carry only resources that have contents, so one that is first assigned in
/// them must belong to them, as a temporary variable does.
static void assignVariable(const Node &node) {
  bool isConditional = !isa<func::FuncOp>(builder().getBlock()->getParentOp());
  if (isConditional && valueOfVariable(node, 0).isUnusable(Unusable::Cause::UnknownVariable))
    node.refuse("assigns, within a loop or a branch, to " + valueOfVariable(node, 0).kind());
  writeVariable(node, 0, node.input(1));
}

static Results temporaryVariable(const Node &node) {
  Unusable nothing{"a temporary variable that has not been assigned"};
  return Edge(Handle{node.makeResource(nothing).resource, /*isReference=*/true});
}

static void accumulateVariable(const Node &node, Expr (*merge)(Expr, Expr)) {
  Tensor old = typedInput(node, 0, Takes::Numbers);
  const Tensor &delta = node.input(1);
  node.requireSameType(old, delta);
  Shape shape = unifyShapes(node, old.shape(), delta.shape(),
                            "the dimensions of a variable and of its update");
  writeVariable(node, 0, map(shape, [&](Indices i) { return merge(old(i), delta(i)); }));
}

static Results countUpTo(const Node &node) {
  Tensor count = typedInput(node, 0, Takes::Integers, /*rank=*/0);
  int64_t limit = node.intAttr("limit");
  writeVariable(node, 0, map({}, [&](Indices) { return count({}) + 1; }));
  node.require(convert(count({}), DType::Int64) < limit,
               "has reached its limit of " + Twine(limit));
  return count;
}

static Results isInitialized(const Node &node) {
  // Refuses a variable without a value, because in TensorFlow it may have had one.
  node.input(0);
  return tensorOf({}, {boolean(true)}, DType::Bool);
}

static const OpFamily variableOps([](OpTable &ops) {
  for (StringRef kind : {"Variable", "VariableV2"})
    ops.add(kind, declareVariable, VariableKind::Reference).doesNoWork();
  ops.add("VarHandleOp", declareVariable, VariableKind::Resource).doesNoWork();
  ops.add("TemporaryVariable", temporaryVariable).movesData();
  for (StringRef kind : {"ReadVariableOp", "DestroyTemporaryVariable"})
    ops.add(kind, [](const Node &node) { return node.input(0); }).movesData().returnsInput();
  ops.add("IsVariableInitialized", isInitialized).movesData();
  ops.add("VarIsInitializedOp", isInitialized).movesData();
  ops.add("DisableCopyOnRead", [](const Node &) { return noResult(); }).doesNoWork();
  addUpdate(ops, "Assign", "AssignVariableOp", Arithmetic::None, assignVariable);
  addUpdate(ops, "AssignAdd", "AssignAddVariableOp", Arithmetic::Linear,
            [](const Node &node) { accumulateVariable(node, operator+); });
  addUpdate(ops, "AssignSub", "AssignSubVariableOp", Arithmetic::Linear,
            [](const Node &node) { accumulateVariable(node, operator-); });
  ops.add("CountUpTo", countUpTo);
  ops.add("ResourceCountUpTo", countUpTo);
});
