#include "compiler/frontends/tensorflow/Emit.h"

#include "compiler/frontends/tensorflow/boundary/Decoders.h"
#include "compiler/frontends/tensorflow/graph/TensorInfo.h"
#include "compiler/frontends/tensorflow/graph/Walk.h"
#include "compiler/frontends/tensorflow/proto/Attributes.h"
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
  Emitter(mlir::MLIRContext &context, FlatGraph &graph, const GraphAnalyses &analyses)
      : graph(graph), frames(analyses.frames), branches(analyses.branches), guards(analyses.guards),
        subgraphs(analyses.subgraphs), builder(&context), converter(context),
        edge(graph::EdgeType::get(&context)), results(graph.size()), declarations(graph.size()) {}

  Error emitSignature(mlir::ModuleOp module, StringRef name, const Boundary &boundary) {
    builder.setInsertionPointToEnd(module.getBody());
    SmallVector<StringRef> outputNames(boundary.outputNames.begin(), boundary.outputNames.end());
    auto signature = graph::SignatureOp::create(
        builder, locate(name), name, builder.getStrArrayAttr(outputNames),
        /*advice=*/nullptr, /*outputQuantization=*/nullptr, /*outputLabels=*/nullptr);
    if (!subgraphs.needs.empty())
      describeSubgraphs(signature, boundary);
    builder.createBlock(&signature.getRegion());
    for (NodeId input : boundary.inputs)
      if (Error error = emitInput(input))
        return error;
    return emitBlock({kRootFrame, kRootBranch}, boundary.outputs, {});
  }

private:
  /// The block being filled: whose nodes it holds, and the regions that it has so far.
  struct Scope {
    FrameId frame;
    BranchId branch;
    DenseSet<FrameId> loops;
    DenseSet<unsigned> conditionals;
  };
  /// What a node's attributes say.
  struct Declaration {
    DictionaryAttr attrs;
    mlir::ArrayAttr dtypes;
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
    auto input = graph::InputOp::create(builder, locate(name), edge, name, info->dtype, shape,
                                        /*pixelMean=*/nullptr, /*pixelDeviation=*/nullptr,
                                        /*isSampleRate=*/false, /*quantization=*/nullptr);
    traceDecoder(graph, id, input);
    markSubgraph(input, id);
    results[id] = {input};
    return Error::success();
  }

  /// Fills the current block with the nodes that `yields` and `effects` need, and ends it.
  Error emitBlock(Scope scope, ArrayRef<Port> yields, ArrayRef<NodeId> effects) {
    if (Error error = emitNodes(scope, yields, effects))
      return error;
    emitYield(valuesOf(yields));
    return Error::success();
  }

  void emitYield(const Values &values) {
    graph::YieldOp::create(builder, builder.getBlock()->getParentOp()->getLoc(), values);
  }

  Error emitNodes(Scope &scope, ArrayRef<Port> yields, ArrayRef<NodeId> effects) {
    DepthFirstWalk walk(
        graph,
        [&](NodeId id, SmallVectorImpl<NodeId> &needs) {
          listNeeds(id, scope, needs);
          return Error::success();
        },
        [&](NodeId id) { return emit(id, scope); });
    auto roots = map_to_vector(yields, [](Port port) { return port.node; });
    append_range(roots, effects);
    return walk.from(roots);
  }

  /// Whether the node has its value before the scope's block begins.
  bool isGiven(NodeId id, const Scope &scope) const {
    const Node &node = graph[id];
    if (branches.branchOf[id] != scope.branch)
      return branches.encloses(branches.branchOf[id], scope.branch);
    return node.role == Role::Placeholder || isLoopMerge(graph, node) ||
           (node.role == Role::Enter && frames.frameOf[id] != scope.frame);
  }

  void listNeeds(NodeId id, const Scope &scope, SmallVectorImpl<NodeId> &needs) const {
    const Node &node = graph[id];
    if (isGiven(id, scope))
      return;
    // From outside, a conditional is one node that needs its captures, and a loop all its Enters.
    if (std::optional<unsigned> number = branches.findConditional(id, scope.branch)) {
      if (!scope.conditionals.contains(*number))
        append_range(needs, branches.conditionals[*number].captures);
      return;
    }
    if (node.role == Role::Exit) {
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
    if (std::optional<unsigned> number = branches.findConditional(id, scope.branch))
      return scope.conditionals.insert(*number).second
                 ? emitConditional(branches.conditionals[*number], scope.frame)
                 : Error::success();
    if (node.role == Role::Exit) {
      FrameId loop = frames.frameOf[id];
      return scope.loops.insert(loop).second ? emitLoop(loop, scope.branch) : Error::success();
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
      value = createNode(id, "Identity", value, {builder.getDictionaryAttr({})}, 1);
    results[id].assign(node.numResults, value.front());
  }

  /// Null unless the schema and the node's attributes give the type of every result.
  mlir::ArrayAttr resultTypes(const Node &node) {
    SmallVector<mlir::Attribute> dtypes;
    for (unsigned index : seq(node.numResults)) {
      std::optional<Slot> slot = node.outputSlot(index);
      std::optional<DType> dtype = slot ? expectedToOptional(readDType(slot->type)) : std::nullopt;
      if (!dtype)
        return nullptr;
      dtypes.push_back(DTypeAttr::get(builder.getContext(), *dtype));
    }
    return dtypes.empty() ? nullptr : builder.getArrayAttr(dtypes);
  }

  Error emitNode(NodeId id) {
    const Node &node = graph[id];
    Declaration &declaration = declarations[id];
    if (!declaration.attrs) {
      declaration.dtypes = resultTypes(node);
      if (Error error =
              converter.take(graph.mutableDef(id), node.definition).moveInto(declaration.attrs))
        return error;
    }
    StringRef kind = node.op() == "PlaceholderWithDefault" ? "Identity" : node.op();
    if (node.role != Role::Plain)
      kind.consume_front("Ref");
    Values inputs = valuesOf(node.inputs);
    // The node is still dead where the tensor that it would have read is.
    Values unread;
    for (auto [position, variable] : node.lateReads)
      unread.push_back(std::exchange(inputs[position], results[variable].front()));
    results[id] = createNode(id, kind, inputs, declaration, node.numResults, unread);
    return Error::success();
  }

  Values createNode(NodeId id, StringRef kind, const Values &inputs, const Declaration &declaration,
                    unsigned numResults, Values allGuards = {}) {
    append_range(allGuards, valuesOf(guards[id]));
    auto op = graph::NodeOp::create(builder, locate(graph[id].name()), numResults, kind, inputs,
                                    declaration.attrs);
    op.getGuardsMutable().assign(allGuards);
    op.setDtypesAttr(declaration.dtypes);
    op.setIsPartlyFed(graph.isCut(id));
    markSubgraph(op, id);
    return to_vector_of<mlir::Value, 1>(op.getResults());
  }

  /// Its results are its Joins, and then the signature's outputs that lie within it.
  Error emitConditional(const Conditional &conditional, FrameId frame) {
    const InlinedConditional &inlined = *conditional.inlined;
    SmallVector<Port> defined =
        map_to_vector(conditional.joins, [](NodeId id) { return Port{id, 0}; });
    append_range(defined, conditional.outputs);
    SmallVector<mlir::Type> types(defined.size(), edge);
    Port selector = graph.afterCuts({inlined.selector, 0});
    mlir::Value value = valuesOf(selector).front();
    mlir::Operation *op = nullptr;
    if (inlined.isCase)
      op =
          graph::CaseOp::create(builder, locate(inlined.name), types, value, inlined.pivots.size());
    else
      op = graph::IfOp::create(builder, locate(inlined.name), types, value);
    markSubgraph(op, selector.node);

    for (auto [number, region] : enumerate(op->getRegions()))
      if (Error error = emitBranch(region, conditional, number, frame))
        return error;
    for (auto [port, result] : zip_equal(defined, op->getResults())) {
      results[port.node].resize(std::max(graph[port.node].numResults, 1U));
      results[port.node][port.index] = result;
    }
    return Error::success();
  }

  Error emitBranch(mlir::Region &region, const Conditional &conditional, unsigned number,
                   FrameId frame) {
    OpBuilder::InsertionGuard restore(builder);
    builder.createBlock(&region);
    Scope scope{frame, conditional.firstBranch + number};
    auto isOwn = [&](Port port) {
      return branches.encloses(scope.branch, branches.branchOf[port.node]);
    };
    SmallVector<Port> yields =
        map_to_vector(conditional.joins, [&](NodeId id) { return graph[id].inputs[number]; });
    append_range(yields, make_filter_range(conditional.outputs, isOwn));
    if (Error error = emitNodes(scope, yields, {}))
      return error;

    Values values = valuesOf(ArrayRef(yields).take_front(conditional.joins.size()));
    for (Port output : conditional.outputs) {
      if (isOwn(output))
        append_range(values, valuesOf(output));
      else
        values.push_back(graph::UndefinedOp::create(builder, region.getLoc(), edge));
    }
    emitYield(values);
    return Error::success();
  }

  Error emitLoop(FrameId id, BranchId branch) {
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
    if (Error error =
            emitLoopRegion(loop.getCondition(), {id, branch}, Port{frame.condition, 0}, effects))
      return error;
    if (Error error = emitLoopRegion(loop.getLoopBody(), {id, branch}, nexts, {}))
      return error;
    for (const Frame::Exit &exit : frame.exits)
      results[exit.node] = {loop.getResult(exit.variable)};
    return Error::success();
  }

  Error emitLoopRegion(mlir::Region &region, const Scope &scope, ArrayRef<Port> yields,
                       ArrayRef<NodeId> effects) {
    OpBuilder::InsertionGuard restore(builder);
    Block *block = builder.createBlock(&region);
    for (const Frame::Variable &variable : frames.frames[scope.frame].variables)
      results[variable.merge] = {block->addArgument(edge, locate(graph[variable.merge].name()))};
    return emitBlock(scope, yields, effects);
  }

  FlatGraph &graph;
  const Frames &frames;
  const Branches &branches;
  const Guards &guards;
  const Subgraphs &subgraphs;
  OpBuilder builder;
  AttributeConverter converter;
  mlir::Type edge;
  /// A node that both regions of a loop need is emitted twice; these are its latest results.
  std::vector<Values> results;
  std::vector<Declaration> declarations;
};

} // namespace

Error emitSignature(mlir::ModuleOp module, StringRef name, FlatGraph &graph,
                    const Boundary &boundary, const GraphAnalyses &analyses) {
  return Emitter(*module.getContext(), graph, analyses).emitSignature(module, name, boundary);
}

} // namespace tfaot::importer
