#include "compiler/frontends/tensorflow/graph/Frames.h"

#include "compiler/frontends/Errors.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace tfaot::importer {

bool isLoopMerge(const FlatGraph &graph, const Node &node) {
  return node.role == Role::Merge && any_of(node.inputs, [&](Port input) {
           return graph[input.node].role == Role::NextIteration;
         });
}

bool isLoopSwitch(const FlatGraph &graph, const Node &node) {
  return node.role == Role::Switch && graph[node.inputs[1].node].role == Role::LoopCond;
}

namespace {

/// Every later stage recurses into loops. Real models nest two or three.
constexpr unsigned kMaxLoopDepth = 16;

Error malformed(const Node &node, StringRef problem) {
  return refuse("node {0} ({1}) {2}, so its while loop cannot be rebuilt", quote(node.name()),
                node.op(), problem);
}

class FrameFinder {
public:
  explicit FrameFinder(const FlatGraph &graph)
      : graph(graph), found{{Frame()}, std::vector<FrameId>(graph.size(), kRootFrame)},
        resultFrameOf(graph.size(), kRootFrame) {}

  Expected<Frames> run(ArrayRef<NodeId> order, ArrayRef<Port> outputs) {
    for (NodeId id : order) {
      if (Error error = place(id))
        return error;
      if (Error error = record(id))
        return error;
    }
    for (Port output : outputs)
      if (resultFrameOf[output.node] != kRootFrame)
        return refuse("output {0} is inside a while loop; name one of the loop's Exit nodes",
                      quote(graph[output.node].name()));
    if (Error error = checkBackEdges())
      return error;
    return std::move(found);
  }

private:
  /// Puts a node in the frame that its inputs agree on.
  Error place(NodeId id) {
    const Node &node = graph[id];
    SmallVector<NodeId> sources = to_vector(node.controls);
    for (Port input : node.inputs) {
      if (node.role != Role::Exit && input.index == 0 && isLoopSwitch(graph, graph[input.node]))
        return malformed(node, "reads a loop's final value without an Exit");
      if (graph[input.node].role != Role::NextIteration)
        sources.push_back(input.node);
      else if (node.role != Role::Merge)
        return malformed(node, "reads a NextIteration without a Merge");
    }
    FrameId frame = sources.empty() ? kRootFrame : resultFrameOf[sources.front()];
    for (NodeId source : sources)
      if (resultFrameOf[source] != frame)
        return refuse("node {0} reads {1} and {2}, which are not in the same while loop; a graph "
                      "can be cut only outside of its loops",
                      quote(node.name()), quote(graph[sources.front()].name()),
                      quote(graph[source].name()));
    found.frameOf[id] = resultFrameOf[id] = frame;
    return Error::success();
  }

  /// Notes the part that a node plays in its loop.
  Error record(NodeId id) {
    const Node &node = graph[id];
    if (node.role == Role::Enter)
      return recordEnter(id);
    if (!is_contained({Role::LoopCond, Role::Exit, Role::NextIteration}, node.role) &&
        !isLoopMerge(graph, node))
      return Error::success();
    if (found.frameOf[id] == kRootFrame)
      return malformed(node, "follows no Enter");

    Frame &frame = found.frames[found.frameOf[id]];
    if (node.role == Role::Merge)
      return recordVariable(id, frame);
    if (node.role == Role::Exit)
      return recordExit(id, frame);
    if (node.role == Role::LoopCond) {
      if (!framesWithCondition.insert(found.frameOf[id]).second)
        return malformed(node, "is the second LoopCond of its frame");
      frame.condition = id;
    }
    return Error::success();
  }

  Error recordEnter(NodeId id) {
    const proto::AttrValue *name = graph[id].attr("frame_name");
    if (!name)
      return malformed(graph[id], "has no frame_name");
    FrameId parent = found.frameOf[id];
    auto [child, isNew] = children.try_emplace({parent, name->s()}, found.frames.size());
    if (isNew)
      found.frames.push_back({name->s(), parent, found.frames[parent].depth + 1});
    Frame &frame = found.frames[child->second];
    if (frame.depth > kMaxLoopDepth)
      return refuse("while loops nest more than {0} deep at node {1}", kMaxLoopDepth,
                    quote(graph[id].name()));
    frame.enters.push_back(id);
    resultFrameOf[id] = child->second;
    return Error::success();
  }

  Error recordVariable(NodeId id, Frame &frame) {
    const Node &node = graph[id];
    NodeId enter = node.inputs.front().node;
    NodeId next = node.inputs.back().node;
    if (graph[enter].role != Role::Enter)
      std::swap(enter, next);
    if (node.inputs.size() != 2 || graph[enter].role != Role::Enter)
      return malformed(node, "does not join one Enter and one NextIteration");
    if (node.numResults > 1)
      return malformed(node, "has its value_index read");
    variableOf[id] = frame.variables.size();
    frame.variables.push_back({enter, id, next});
    return Error::success();
  }

  Error recordExit(NodeId id, Frame &frame) {
    Port input = graph[id].inputs.front();
    const Node &gate = graph[input.node];
    if (input.index != 0 || !isLoopSwitch(graph, gate) || !variableOf.contains(gate.inputs[0].node))
      return malformed(graph[id], "does not read the Switch of a loop variable");
    frame.exits.push_back({id, variableOf.lookup(gate.inputs[0].node)});
    resultFrameOf[id] = frame.parent;
    return Error::success();
  }

  /// A NextIteration is placed after its Merge, so the two can be compared only at the end.
  Error checkBackEdges() const {
    for (const Frame &frame : found.frames)
      for (const Frame::Variable &variable : frame.variables)
        if (found.frameOf[variable.next] != found.frameOf[variable.merge])
          return malformed(graph[variable.next], "feeds another loop's Merge");
    return Error::success();
  }

  const FlatGraph &graph;
  Frames found;
  std::vector<FrameId> resultFrameOf;
  DenseMap<std::pair<FrameId, StringRef>, FrameId> children;
  DenseSet<FrameId> framesWithCondition;
  /// For a loop's Merge, its position among the loop's variables.
  DenseMap<NodeId, unsigned> variableOf;
};

} // namespace

Expected<Frames> findFrames(const FlatGraph &graph, ArrayRef<NodeId> order,
                            ArrayRef<Port> outputs) {
  return FrameFinder(graph).run(order, outputs);
}

} // namespace tfaot::importer
