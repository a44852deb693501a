#include "compiler/frontends/tensorflow/Import.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/Emit.h"
#include "compiler/frontends/tensorflow/Prints.h"
#include "compiler/frontends/tensorflow/Variables.h"
#include "compiler/frontends/tensorflow/boundary/Boundary.h"
#include "compiler/frontends/tensorflow/boundary/Order.h"
#include "compiler/frontends/tensorflow/boundary/Strings.h"
#include "compiler/frontends/tensorflow/files/ReadModel.h"
#include "compiler/frontends/tensorflow/graph/Aliases.h"
#include "compiler/frontends/tensorflow/graph/Frames.h"
#include "compiler/frontends/tensorflow/graph/Guards.h"
#include "compiler/frontends/tensorflow/graph/Prune.h"
#include "compiler/frontends/tensorflow/graph/Subgraphs.h"
#include "dialects/graph/Graph.h"
#include "dialects/support/Calls.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace tfaot;
using namespace tfaot::importer;

/// Large training graphs have some 100,000.
constexpr int64_t kMaxNodes = 1'000'000;

static Error checkNodeCount(const Model &model) {
  int64_t count = model.meta.graph_def().node_size();
  for (const proto::FunctionDef &function : model.library.function())
    count += function.node_def_size();
  if (count <= kMaxNodes)
    return Error::success();
  return refuse("the model has {0} nodes, and the limit is {1}; use a loop for what repeats", count,
                kMaxNodes);
}

/// The placeholders that the user did not name follow those that they did, in file order.
static void addUnnamedInputs(const FlatGraph &graph, Boundary &boundary) {
  DenseSet<NodeId> named(from_range, boundary.inputs);
  for (NodeId id : graph.ids())
    if (graph[id].role == Role::Placeholder && graph[id].numResults > 0 && !named.contains(id))
      boundary.inputs.push_back(id);
}

/// Returns the nodes that the boundary's outputs need, with no call among them.
static Expected<std::vector<NodeId>> inlineAndPrune(FlatGraph &graph, Boundary &boundary,
                                                    Inliner &inliner) {
  if (Error error = inliner.inlineFrom(boundary.outputs).takeError())
    return error;
  for (Port &output : boundary.outputs)
    output = graph.afterCuts(output);
  Expected<std::vector<NodeId>> needed = prune(graph, boundary.outputs);
  if (needed && choosePrinted(graph, *needed, boundary.inputs))
    return prune(graph, boundary.outputs);
  return needed;
}

/// A tensor within a function is named `call>node`, and exists once that call is inlined.
static Error inlineNamedCalls(FlatGraph &graph, Inliner &inliner, const ImportOptions &options) {
  SmallVector<StringRef> names(options.outputs.begin(), options.outputs.end());
  for (const ImportOptions::Input &input : options.inputs)
    names.emplace_back(input.name);
  for (StringRef name : names)
    for (size_t end = name.find('>'); end != StringRef::npos; end = name.find('>', end + 1))
      if (std::optional<Port> call = graph.find(name.take_front(end)))
        if (Error error = inliner.inlineFrom(*call).takeError())
          return error;
  return Error::success();
}

static Error importSignature(mlir::ModuleOp module, const Signature &signature, const Model &model,
                             FlatGraph &graph, proto::FunctionDefLibrary library,
                             const ImportOptions &options) {
  Order recorded = findRecordedOrder(signature, graph, library, model.meta.object_graph_def());
  Inliner inliner(graph, std::move(library));
  if (Error error = inlineNamedCalls(graph, inliner, options))
    return error;
  Expected<Boundary> boundary = cutGraph(graph, signature, options, *module.getContext());
  if (!boundary)
    return boundary.takeError();
  Expected<std::vector<NodeId>> order = inlineAndPrune(graph, *boundary, inliner);
  if (!order)
    return order.takeError();
  if (Error error = loadVariables(graph, *order, model, inliner, module))
    return error;
  addUnnamedInputs(graph, *boundary);
  Expected<Frames> frames = findFrames(graph, *order, boundary->outputs);
  if (!frames)
    return frames.takeError();
  Expected<Branches> branches =
      findBranches(graph, *order, boundary->outputs, *frames, inliner.conditionals());
  if (!branches)
    return branches.takeError();
  findLateReads(graph, *order);
  Guards guards = findGuards(graph, *order);
  std::string advice = adviseOnStrings(graph, *order, *frames, *branches, *boundary);
  Order positions = chooseOrder(recorded, graph, *boundary, options);
  Subgraphs subgraphs;
  if (options.findsSubgraphs)
    subgraphs = findSubgraphs(graph, *order, boundary->outputs);
  if (Error error = emitSignature(module, signature.name, graph, *boundary,
                                  {*frames, *branches, guards, subgraphs}))
    return error;
  auto emitted = module.lookupSymbol<graph::SignatureOp>(signature.name);
  if (!advice.empty())
    emitted.setAdvice(advice);
  setNames(emitted, kInputOrderAttr, positions.inputs);
  setNames(emitted, kOutputOrderAttr, positions.outputs);
  return Error::success();
}

Expected<mlir::OwningOpRef<mlir::ModuleOp>>
importer::importModel(StringRef path, const ImportOptions &options, mlir::MLIRContext &context) {
  Expected<Model> model = readModel(path, options);
  if (!model)
    return model.takeError();
  if (Error error = checkNodeCount(*model))
    return error;

  context.loadDialect<graph::GraphDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  // Importing rewrites the graph, so each signature gets its own, and the last takes the original.
  auto remaining = std::max<size_t>({options.signatures.size(), options.parts.size(), 1});
  for (size_t number = 0; remaining-- > 0; ++number) {
    auto take = [&](auto &part) { return remaining > 0 ? part : std::exchange(part, {}); };
    FlatGraph graph(take(*model->meta.mutable_graph_def()), model->opDefinitions());
    Expected<std::vector<Signature>> chosen = chooseSignatures(model->meta, graph, options);
    if (!chosen)
      return chosen.takeError();
    const Signature &signature = (*chosen)[number];
    if (Error error = importSignature(*module, signature, *model, graph, take(model->library),
                                      optionsFor(signature, *chosen, options)))
      return error;
  }
  return module;
}
