#include "compiler/frontends/tensorflow/Emit.h"

#include "compiler/frontends/tensorflow/Attributes.h"
#include "compiler/frontends/tensorflow/Decoders.h"
#include "compiler/frontends/tensorflow/TensorInfo.h"
#include "compiler/frontends/tensorflow/Walk.h"
#include "dialects/support/Calls.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using mlir::Block;
using mlir::DictionaryAttr;
using mlir::OpBuilder;

namespace tfaot::importer {
namespace {

using Values = SmallVector<mlir::Value, 1>;

class Emitter {
public:
  Emitter(mlir::MLIRContext &context, FlatGraph &graph, const Frames &frames, const Guards &guards,
          const Subgraphs &subgraphs)
      : graph(graph), frames(frames), guards(guards), subgraphs(subgraphs), builder(&context),
        converter(context), edge(graph::EdgeType::get(&context)), results(graph.size()),
        attrs(graph.size()) {}

  Error emitSignature(mlir::ModuleOp module, StringRef name, const Boundary &boundary) {
    builder.setInsertionPointToEnd(module.getBody());
    SmallVector<StringRef> outputNames(boundary.outputNames.begin(), boundary.outputNames.end());
    auto signature = graph::SignatureOp::create(
        builder, locate(name), name, builder.getStrArrayAttr(outputNames), /*advice=*/nullptr);
    if (!subgraphs.needs.empty())
      describeSubgraphs(signature, boundary);
    builder.createBlock(&signature.getRegion());
    for (NodeId input : boundary.inputs)
      if (Error error = emitInput(input))
        return error;
    return emitBlock(kRootFrame, boundary.outputs, {});
  }

private:
  /// The block being filled: the frame whose nodes it holds, and the loops that it has so far.
  struct Scope {
    FrameId frame;
    DenseSet<FrameId> loops;
  };

  mlir::Location locate(StringRef name) { return mlir::NameLoc::get(builder.getStringAttr(name)); }

  Values valuesOf(ArrayRef<Port> ports) const {
    return map_to_vector<1>(ports, [&](Port port) { return results[port.node][port.index]; });
  }

  void describeSubgraphs(graph::SignatureOp signature, const Boundary &boundary) {
    SmallVector<mlir::Attribute> needs;
    for (const auto &list : subgraphs.needs)
      needs.push_back(builder.getDenseI32ArrayAttr(list.getArrayRef()));
    signature->setAttr(kSubgraphNeedsAttr, builder.getArrayAttr(needs));
    setNumbers(signature, kFetchSubgraphsAttr, subgraphs.ofFetch);
    setNumbers(signature, kInputSubgraphsAttr,
               map_to_vector(boundary.inputs, [&](NodeId id) { return subgraphs.ofNode[id]; }));
  }

  void markSubgraph(mlir::Operation *op, NodeId id) {
    if (!subgraphs.needs.empty() && subgraphs.ofNode[id] != subgraphs.common)
      op->setAttr(kSubgraphAttr, builder.getI32IntegerAttr(subgraphs.ofNode[id]));
  }

  Error emitInput(NodeId id) {
    Expected<TensorInfo> info = describeTensor(graph, {id, 0});
    if (!info)
      return info.takeError();
    StringRef name = graph[id].name();
    auto shape = info->shape ? builder.getDenseI64ArrayAttr(*info->shape) : nullptr;
    auto input = graph::InputOp::create(builder, locate(name), edge, name, info->dtype, shape);
    traceDecoder(graph, id, input);
    markSubgraph(input, id);
    results[id] = {input};
    return Error::success();
  }

  /// Fills the current block with the nodes of `frame` that `yields` and `effects` need.
  Error emitBlock(FrameId frame, ArrayRef<Port> yields, ArrayRef<NodeId> effects) {
    Scope scope{frame};
    DepthFirstWalk walk(
        graph,
        [&](NodeId id, SmallVectorImpl<NodeId> &needs) {
          listNeeds(id, scope, needs);
          return Error::success();
        },
        [&](NodeId id) { return emit(id, scope); });
    auto roots = map_to_vector(yields, [](Port port) { return port.node; });
    append_range(roots, effects);
    if (Error error = walk.from(roots))
      return error;
    graph::YieldOp::create(builder, builder.getBlock()->getParentOp()->getLoc(), valuesOf(yields));
    return Error::success();
  }

  /// Whether the node has its value before the scope's block begins.
  bool isGiven(NodeId id, const Scope &scope) const {
    const Node &node = graph[id];
    return node.role == Role::Placeholder || isLoopMerge(graph, node) ||
           (node.role == Role::Enter && frames.frameOf[id] != scope.frame);
  }

  void listNeeds(NodeId id, const Scope &scope, SmallVectorImpl<NodeId> &needs) const {
    const Node &node = graph[id];
    if (isGiven(id, scope))
      return;
    if (node.role == Role::Exit) {
      // From outside, a loop is one node that needs all of its Enters.
      if (FrameId loop = frames.frameOf[id]; !scope.loops.contains(loop))
        append_range(needs, frames.frames[loop].enters);
      return;
    }
    // Within the body the condition is known to hold.
    for (Port input : ArrayRef(node.inputs).drop_back(isLoopSwitch(graph, node) ? 1 : 0))
      needs.push_back(input.node);
    append_range(needs, node.controls);
  }

  Error emit(NodeId id, Scope &scope) {
    const Node &node = graph[id];
    if (isGiven(id, scope))
      return Error::success();
    if (node.role == Role::Exit) {
      FrameId loop = frames.frameOf[id];
      return scope.loops.insert(loop).second ? emitLoop(loop) : Error::success();
    }
    if (is_contained({Role::Enter, Role::LoopCond, Role::NextIteration}, node.role) ||
        isLoopSwitch(graph, node)) {
      forwardInput(id);
      return Error::success();
    }
    return emitNode(id);
  }

  /// Regions do the work of a loop's plumbing, so all that is left of it is its guards.
  void forwardInput(NodeId id) {
    const Node &node = graph[id];
    Values value = valuesOf(node.inputs.front());
    if (!guards[id].empty())
      value = createNode(id, "Identity", value, builder.getDictionaryAttr({}), 1);
    results[id].assign(node.numResults, value.front());
  }

  Error emitNode(NodeId id) {
    Node &node = graph[id];
    if (!attrs[id])
      if (Error error = converter.take(*node.def).moveInto(attrs[id]))
        return error;
    StringRef kind = node.op() == "PlaceholderWithDefault" ? "Identity" : node.op();
    if (node.role != Role::Plain)
      kind.consume_front("Ref");
    Values inputs = valuesOf(node.inputs);
    // The node is still dead where the tensor that it would have read is.
    Values unread;
    for (auto [position, variable] : node.lateReads)
      unread.push_back(std::exchange(inputs[position], results[variable].front()));
    results[id] = createNode(id, kind, inputs, attrs[id], node.numResults, unread);
    return Error::success();
  }

  Values createNode(NodeId id, StringRef kind, const Values &inputs, DictionaryAttr attributes,
                    unsigned numResults, Values allGuards = {}) {
    append_range(allGuards, valuesOf(guards[id]));
    auto op = graph::NodeOp::create(builder, locate(graph[id].name()),
                                    SmallVector<mlir::Type>(numResults, edge), kind, inputs,
                                    allGuards, attributes);
    markSubgraph(op, id);
    return to_vector_of<mlir::Value, 1>(op.getResults());
  }

  Error emitLoop(FrameId id) {
    const Frame &frame = frames.frames[id];
    SmallVector<Port> inits;
    SmallVector<Port> nexts;
    SmallVector<NodeId> effects;
    for (const Frame::Variable &variable : frame.variables) {
      inits.push_back({variable.enter, 0});
      nexts.push_back({variable.next, 0});
      append_range(effects, graph[variable.merge].controls);
    }
    // What a Merge or an Exit waits for runs even when the body does not.
    for (const Frame::Exit &exit : frame.exits)
      append_range(effects, graph[exit.node].controls);

    auto loop = graph::WhileOp::create(
        builder, locate(frame.name), SmallVector<mlir::Type>(inits.size(), edge), valuesOf(inits));
    markSubgraph(loop, frame.condition);
    if (Error error = emitRegion(loop.getCondition(), id, Port{frame.condition, 0}, effects))
      return error;
    if (Error error = emitRegion(loop.getLoopBody(), id, nexts, {}))
      return error;
    for (const Frame::Exit &exit : frame.exits)
      results[exit.node] = {loop.getResult(exit.variable)};
    return Error::success();
  }

  Error emitRegion(mlir::Region &region, FrameId id, ArrayRef<Port> yields,
                   ArrayRef<NodeId> effects) {
    OpBuilder::InsertionGuard restore(builder);
    Block *block = builder.createBlock(&region);
    for (const Frame::Variable &variable : frames.frames[id].variables)
      results[variable.merge] = {block->addArgument(edge, locate(graph[variable.merge].name()))};
    return emitBlock(id, yields, effects);
  }

  FlatGraph &graph;
  const Frames &frames;
  const Guards &guards;
  const Subgraphs &subgraphs;
  OpBuilder builder;
  AttributeConverter converter;
  mlir::Type edge;
  /// A node that both regions of a loop need is emitted twice; these are its latest results.
  std::vector<Values> results;
  std::vector<DictionaryAttr> attrs;
};

} // namespace

Error emitSignature(mlir::ModuleOp module, StringRef name, FlatGraph &graph,
                    const Boundary &boundary, const Frames &frames, const Guards &guards,
                    const Subgraphs &subgraphs) {
  return Emitter(*module.getContext(), graph, frames, guards, subgraphs)
      .emitSignature(module, name, boundary);
}

} // namespace tfaot::importer
