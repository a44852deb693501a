#include "compiler/lowering/Branch.h"

#include "compiler/lowering/LoopCarriedValue.h"
#include "dialects/prim/Fork.h"

using namespace mlir;
using namespace tfaot;

static scf::IfOp createIf(TypeRange results, Value condition) {
  return create<scf::IfOp>(results, condition, /*addThenBlock=*/true, /*addElseBlock=*/true);
}

Branch::Branch(const Expr &condition) : draft(createIf({}, condition.value())) {}

bool Branch::defines(const Edge &edge) const {
  auto isWithin = [&](const Tensor &tensor) { return isDefinedWithin(draft, tensor); };
  if (!edge.list())
    return isWithin(edge.tensor()) || isWithin(edge.imaginary());
  return isWithin(edge.list()->storage) || isWithin(edge.list()->imaginary) ||
         isWithin(edge.list()->dims) || isWithin(edge.list()->repeated) ||
         !isAvailableOutside(draft, edge.list()->size);
}

void Branch::widenLists(Edge &ifTrue, Edge &ifFalse) {
  auto widen = [&](Edge &edge, const Edge &other, Block *arm) {
    BuildScope scope(arm);
    TensorList list = *edge.list();
    if (list.widenTo(*other.list(), [&](const Index &x) { return isAvailableOutside(draft, x); }))
      edge = list;
  };
  // Getting storage may make either list ragged, and then the other has to follow.
  widen(ifTrue, ifFalse, trueArm());
  widen(ifFalse, ifTrue, falseArm());
  widen(ifTrue, ifFalse, trueArm());
}

static void materializeIn(Block *arm, Edge &edge) {
  BuildScope scope(arm);
  TensorList list = *edge.list();
  list.materialize();
  edge = list;
}

/// A list may go on repeating a tensor from outside, if it does so after both arms.
void Branch::materializeLists(Edge &ifTrue, std::optional<Edge> &ifFalse) {
  const Tensor &repeated = ifTrue.list()->repeated;
  if (!isDefinedWithin(draft, repeated) &&
      (!ifFalse || ifFalse->list()->repeated.value() == repeated.value()))
    return;
  materializeIn(trueArm(), ifTrue);
  if (ifFalse)
    materializeIn(falseArm(), *ifFalse);
}

Edges Branch::close(MutableArrayRef<Outcome> outcomes, Kind kind) {
  SmallVector<LoopCarriedValue, 0> carriedValues;
  SmallVector<Value> trueValues;
  SmallVector<Value> falseValues;
  for (auto &[ifTrue, ifFalse] : outcomes) {
    if (ifTrue.list())
      materializeLists(ifTrue, ifFalse);
    if (ifFalse && ifTrue.list())
      widenLists(ifTrue, *ifFalse);
    BuildScope inTrueArm(trueArm());
    LoopCarriedValue &carried = carriedValues.emplace_back(ifTrue);
    carried.markVaryingWithin(draft);
    {
      BuildScope inFalseArm(falseArm());
      if (ifFalse) {
        carried.join(*ifFalse);
        carried.pack(*ifFalse, falseValues);
      } else {
        carried.packUndefined(falseValues);
      }
    }
    carried.pack(ifTrue, trueValues);
  }
  for (auto [arm, values] : {std::pair(trueArm(), &trueValues), {falseArm(), &falseValues}}) {
    BuildScope scope(arm);
    create<scf::YieldOp>(*values);
  }

  BuildScope scope(draft);
  scf::IfOp branch = createIf(ValueRange(trueValues).getTypes(), draft.getCondition());
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  ValueRange results =
      kind == Kind::Fork ? prim::convertToFork(branch).getResults() : branch.getResults();
  Edges edges;
  for (const LoopCarriedValue &carried : carriedValues)
    edges.push_back(carried.unpack(results));
  draft.erase();
  return edges;
}

Edge tfaot::choose(const Expr &condition, function_ref<Edge()> ifTrue,
                   function_ref<Edge()> ifFalse) {
  if (condition.constant())
    return condition.isTrue() ? ifTrue() : ifFalse();
  Branch branch(condition);
  auto within = [](Block *arm, function_ref<Edge()> make) {
    BuildScope scope(arm);
    return make();
  };
  Branch::Outcome outcome{within(branch.trueArm(), ifTrue), within(branch.falseArm(), ifFalse)};
  return branch.close(outcome).front();
}
