// A while loop becomes a host loop. What it carries is found as a fixed point: the body is lowered
// on the hope that no shape and no resource changes, and again with each hope that proved false
// given up.

#include "compiler/lowering/BlockLowering.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/LoopCarriedValue.h"

using namespace mlir;
using namespace tfaot;

namespace {

class LoopLowering {
public:
  LoopLowering(graph::WhileOp loop, ArrayRef<Edge> inits, const Path &path,
               SignatureLowering &signature);
  Results run();

private:
  struct Variable {
    explicit Variable(const Edge &initial) : initial(initial), carried(initial) {
      carried.markElementsVarying();
    }

    Edge initial;
    LoopCarriedValue carried;
  };

  bool tryBody(scf::WhileOp candidate);
  bool carryChangedResources(scf::WhileOp candidate, ArrayRef<Edge> atEntry);
  bool join(scf::WhileOp candidate, MutableArrayRef<Edge> next);
  SmallVector<Value> pack(ArrayRef<Edge> edges);
  Edges unpack(ValueRange values);
  Edges lowerRegion(Region &region, ArrayRef<Edge> edges);
  [[noreturn]] void refuse(const Twine &reason) const;

  graph::WhileOp loop;
  const Path &path;
  SignatureLowering &signature;
  Edges resourcesBefore;
  /// The loop's own, and then the contents of each of `carriedResources`.
  SmallVector<Variable, 0> variables;
  SmallVector<size_t> carriedResources;
};

} // namespace

LoopLowering::LoopLowering(graph::WhileOp loop, ArrayRef<Edge> inits, const Path &path,
                           SignatureLowering &signature)
    : loop(loop), path(path), signature(signature), resourcesBefore(signature.resources) {
  for (const Edge &edge : inits)
    variables.emplace_back(edge);
}

Results LoopLowering::run() {
  for (;;) {
    SmallVector<Value> initial =
        pack(llvm::map_to_vector<0>(variables, std::mem_fn(&Variable::initial)));
    SmallVector<Type> types(ValueRange(initial).getTypes());
    auto candidate = create<scf::WhileOp>(types, initial);
    {
      Block *test = addBlock(candidate.getBefore(), types);
      BuildScope scope(test);
      create<scf::ConditionOp>(test->getArgument(0), test->getArguments());
    }
    addBlock(candidate.getAfter(), types);
    bool isDone = tryBody(candidate);
    signature.resources = resourcesBefore;
    if (isDone) {
      Edges edges = unpack(candidate.getResults());
      return Results(edges.begin(), edges.begin() + loop.getNumResults());
    }
    candidate.erase();
  }
}

/// Lowers one iteration. Returns false if it has to be done again.
bool LoopLowering::tryBody(scf::WhileOp candidate) {
  BuildScope scope(candidate.getAfterBody());
  Edges arguments = unpack(candidate.getAfterArguments());
  Edges resourcesAtEntry = signature.resources;
  Edges next = lowerRegion(loop.getLoopBody(), arguments);
  for (auto [edge, argument] : llvm::zip_first(next, arguments))
    if (!argument.handle())
      edge = Edge(signature.snapshot(edge));
  bool carriesMore = carryChangedResources(candidate, resourcesAtEntry);
  for (size_t resource : carriedResources)
    next.push_back(signature.resources[resource]);
  if (join(candidate, next) || carriesMore)
    return false;
  create<scf::YieldOp>(pack(next));
  return true;
}

bool LoopLowering::carryChangedResources(scf::WhileOp candidate, ArrayRef<Edge> atEntry) {
  BuildScope scope(candidate);
  size_t count = carriedResources.size();
  for (auto [resource, entry] : llvm::enumerate(atEntry))
    if (!signature.resources[resource].is(entry) &&
        !llvm::is_contained(carriedResources, resource)) {
      carriedResources.push_back(resource);
      variables.emplace_back(resourcesBefore[resource]);
    }
  return carriedResources.size() != count;
}

/// An empty list takes on the tensor that the body repeats. Otherwise, unless both repeat the same,
/// they store their elements. Returns whether `first` changed.
static bool joinRepeats(TensorList &first, TensorList &later, scf::WhileOp loop) {
  if (first.repeated.value() == later.repeated.value())
    return false;
  bool wasRepeated = first.repeated.exists();
  if (!wasRepeated && first.size.is(0) && !isDefinedWithin(loop, later.repeated)) {
    first = later;
    first.size = 0;
    return true;
  }
  later.materialize();
  BuildScope scope(loop);
  first.materialize();
  return wasRepeated;
}

/// Makes each variable fit its next value too. Returns whether one had to change.
bool LoopLowering::join(scf::WhileOp candidate, MutableArrayRef<Edge> next) {
  bool changed = false;
  for (auto [variable, edge] : llvm::zip_equal(variables, next)) {
    if (!areOfOneKind(variable.initial, edge))
      refuse("has a variable that changes from " + variable.initial.kind() + " to " + edge.kind() +
             ", which is not supported");
    changed |= !edge.list() && variable.carried.join(edge);
  }
  // A list's elements get their shape only from variables whose own is settled.
  if (changed)
    return true;
  auto isAvailable = [&](const Index &size) { return isAvailableOutside(candidate, size); };
  for (auto [variable, edge] : llvm::zip_equal(variables, next)) {
    if (!edge.list())
      continue;
    TensorList first = *variable.initial.list();
    TensorList later = *edge.list();
    bool isChanged = joinRepeats(first, later, candidate);
    {
      BuildScope scope(candidate);
      if (first.widenTo(later, isAvailable) || isChanged) {
        variable = Variable(first);
        changed = true;
      }
    }
    later.widenTo(first, isAvailable);
    edge = later;
    changed |= variable.carried.join(edge);
  }
  return changed;
}

/// The condition comes first. It is tested before the loop and at the end of each iteration, so
/// that only the body holds tensors.
SmallVector<Value> LoopLowering::pack(ArrayRef<Edge> edges) {
  Edges resources = signature.resources;
  Tensor goOn = signature.snapshot(lowerRegion(loop.getCondition(), edges).front()).tensor();
  if (!goOn.exists() || goOn.dtype() != DType::Bool || !goOn.size().is(1))
    refuse("has a condition that is not one bool");
  for (auto [before, after] : llvm::zip(resources, signature.resources))
    if (!before.is(after))
      refuse("changes a variable or a TensorArray in its condition, which is not supported");
  signature.resources = resources;
  SmallVector<Value> values = valuesOf(hostElements(goOn));
  for (auto [variable, edge] : llvm::zip_equal(variables, edges))
    variable.carried.pack(edge, values);
  return values;
}

/// Also gives the carried resources their contents.
Edges LoopLowering::unpack(ValueRange values) {
  values = values.drop_front();
  Edges edges;
  for (const Variable &variable : variables)
    edges.push_back(variable.carried.unpack(values));
  for (auto [resource, edge] :
       llvm::zip_equal(carriedResources, ArrayRef(edges).drop_front(loop.getNumResults())))
    signature.resources[resource] = edge;
  return edges;
}

Edges LoopLowering::lowerRegion(Region &region, ArrayRef<Edge> edges) {
  return BlockLowering(signature, path).run(region.front(), edges.take_front(loop.getNumResults()));
}

void LoopLowering::refuse(const Twine &reason) const {
  throw Refusal{loop->getLoc(), ("the loop '" + nodeName(loop) + "' " + reason).str()};
}

Results tfaot::lowerLoop(graph::WhileOp loop, ArrayRef<Edge> inits, const Path &path,
                         SignatureLowering &signature) {
  return LoopLowering(loop, inits, path, signature).run();
}
