#include "compiler/frontends/tensorflow/graph/Branches.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {

bool Branches::encloses(BranchId outer, BranchId inner) const {
  while (inner != outer && inner != kRootBranch)
    inner = parentOf(inner);
  return inner == outer;
}

std::optional<unsigned> Branches::findConditional(NodeId id, BranchId branch) const {
  for (BranchId own = branchOf[id]; own != branch && own != kRootBranch; own = parentOf(own))
    if (parentOf(own) == branch)
      return ownerOf[own];
  auto join = ownerOfJoin.find(id);
  if (join == ownerOfJoin.end() || branchOf[id] != branch)
    return std::nullopt;
  return join->second;
}

namespace {

class BranchFinder {
public:
  BranchFinder(const FlatGraph &graph, ArrayRef<InlinedConditional> inlined) : graph(graph) {
    found.branchOf.resize(graph.size(), kRootBranch);
    found.ownerOf.resize(kRootBranch + 1);
    for (auto [number, conditional] : enumerate(inlined)) {
      found.conditionals.push_back(
          {.inlined = &conditional, .firstBranch = static_cast<BranchId>(found.ownerOf.size())});
      for (NodeId pivot : conditional.pivots) {
        branchOfPivot[pivot] = found.ownerOf.size();
        found.ownerOf.push_back(number);
      }
      for (NodeId join : conditional.joins)
        found.ownerOfJoin[join] = number;
    }
  }

  Expected<Branches> run(ArrayRef<NodeId> order, ArrayRef<Port> outputs, const Frames &frames) {
    for (NodeId id : order)
      if (Error error = graph[id].role == Role::Join ? placeJoin(id) : place(id))
        return error;
    for (const Frame &loop : drop_begin(frames.frames))
      if (Error error = checkLoop(loop))
        return error;
    for (Port output : outputs)
      for (BranchId own = found.branchOf[output.node]; own != kRootBranch;
           own = found.parentOf(own))
        owner(own).outputs.push_back(output);
    return std::move(found);
  }

private:
  Conditional &owner(BranchId branch) { return found.conditionals[found.ownerOf[branch]]; }

  /// Puts a node in the innermost branch that it depends on.
  Error place(NodeId id) {
    SmallVector<NodeId> sources = graph[id].dependencies();
    // A back edge's source is placed later, and `checkLoop` compares the two.
    if (isLoopMerge(graph, graph[id]))
      erase_if(sources, [&](NodeId source) { return graph[source].role == Role::NextIteration; });
    BranchId &branch = found.branchOf[id];
    for (NodeId source : sources)
      if (found.encloses(branch, found.branchOf[source]))
        branch = found.branchOf[source];
    if (auto pivot = branchOfPivot.find(id); pivot != branchOfPivot.end())
      owner(pivot->second).parent = std::exchange(branch, pivot->second);
    for (NodeId source : sources)
      if (Error error = noteRead(id, branch, source))
        return error;
    return Error::success();
  }

  Error placeJoin(NodeId id) {
    ArrayRef<Port> inputs = graph[id].inputs;
    Conditional &conditional = found.conditionals[found.ownerOfJoin.at(id)];
    conditional.joins.push_back(id);
    conditional.captures.insert(inputs.back().node);
    conditional.parent = found.branchOf[id] = found.branchOf[inputs.back().node];
    for (auto [number, input] : enumerate(inputs.drop_back()))
      if (Error error = noteRead(id, conditional.firstBranch + number, input.node))
        return error;
    return Error::success();
  }

  /// Each conditional between `branch` and `source` captures it.
  Error noteRead(NodeId reader, BranchId branch, NodeId source) {
    if (!found.encloses(found.branchOf[source], branch))
      return refuse("node {0} reads {1}, which is in another branch; cut the graph outside of that "
                    "conditional",
                    quote(graph[reader].name()), quote(graph[source].name()));
    for (; branch != found.branchOf[source]; branch = found.parentOf(branch))
      owner(branch).captures.insert(source);
    return Error::success();
  }

  /// Regions nest, so a loop lies wholly in one branch.
  Error checkLoop(const Frame &loop) const {
    std::vector<NodeId> parts = loop.enters;
    for (const Frame::Variable &variable : loop.variables)
      parts.insert(parts.end(), {variable.merge, variable.next});
    for (const Frame::Exit &exit : loop.exits)
      parts.push_back(exit.node);
    if (all_equal(map_range(parts, [&](NodeId id) { return found.branchOf[id]; })))
      return Error::success();
    return refuse("the while loop {0} is only partly inside a branch; cut the graph outside of "
                  "that conditional",
                  quote(loop.name));
  }

  const FlatGraph &graph;
  Branches found;
  DenseMap<NodeId, BranchId> branchOfPivot;
};

} // namespace

Expected<Branches> findBranches(const FlatGraph &graph, ArrayRef<NodeId> order,
                                ArrayRef<Port> outputs, const Frames &frames,
                                ArrayRef<InlinedConditional> inlined) {
  return BranchFinder(graph, inlined).run(order, outputs, frames);
}

} // namespace tfaot::importer
