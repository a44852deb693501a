#include "compiler/import/Import.h"

#include "compiler/import/Boundary.h"
#include "compiler/import/Emit.h"
#include "compiler/import/Frames.h"
#include "compiler/import/Guards.h"
#include "compiler/import/Prune.h"
#include "compiler/import/ReadModel.h"
#include "compiler/import/Variables.h"
#include "dialects/graph/Graph.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace tfaot;
using namespace tfaot::importer;

/// The placeholders that the user did not name follow those that they did, in file order.
static void addUnnamedInputs(const FlatGraph &graph, Boundary &boundary) {
  DenseSet<NodeId> named(from_range, boundary.inputs);
  for (NodeId id : graph.ids())
    if (graph[id].role == Role::Placeholder && graph[id].numResults > 0 && !named.contains(id))
      boundary.inputs.push_back(id);
}

/// Returns the nodes that the boundary's outputs need, with no call and no variable among them.
static Expected<std::vector<NodeId>> freeze(FlatGraph &graph, Boundary &boundary, Model &model,
                                            mlir::MLIRContext &context) {
  Inliner inliner(graph, std::move(model.library));
  if (Error error = inliner.inlineFrom(boundary.outputs).takeError())
    return error;
  for (Port &output : boundary.outputs)
    output = graph.afterCuts(output);
  Expected<std::vector<NodeId>> order = prune(graph, boundary.outputs);
  if (!order)
    return order.takeError();
  if (Error error = freezeVariables(graph, *order, model, inliner, context))
    return error;
  return order;
}

static Error importSignature(mlir::ModuleOp module, StringRef name, Model &model,
                             const ImportOptions &options) {
  FlatGraph graph(std::move(*model.meta.mutable_graph_def()));
  Expected<Signature> signature = chooseSignature(model.meta, graph, options);
  if (!signature)
    return signature.takeError();
  Expected<Boundary> boundary = cutGraph(graph, *signature, options, *module.getContext());
  if (!boundary)
    return boundary.takeError();
  Expected<std::vector<NodeId>> order = freeze(graph, *boundary, model, *module.getContext());
  if (!order)
    return order.takeError();
  addUnnamedInputs(graph, *boundary);
  Expected<Frames> frames = findFrames(graph, *order, boundary->outputs);
  if (!frames)
    return frames.takeError();
  Guards guards = findGuards(graph, *order);
  return emitSignature(module, name, graph, *boundary, *frames, guards);
}

Expected<mlir::OwningOpRef<mlir::ModuleOp>>
tfaot::importModel(StringRef path, const ImportOptions &options, mlir::MLIRContext &context) {
  Expected<Model> model = readModel(path, options);
  if (!model)
    return model.takeError();

  context.loadDialect<graph::GraphDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  if (Error error = importSignature(*module, "main", *model, options))
    return error;
  return module;
}
