#include "compiler/import/Import.h"

#include "compiler/import/Boundary.h"
#include "compiler/import/Emit.h"
#include "compiler/import/Frames.h"
#include "compiler/import/Guards.h"
#include "compiler/import/Prune.h"
#include "compiler/import/ReadModel.h"
#include "dialects/graph/Graph.h"

using namespace llvm;
using namespace tfaot;
using namespace tfaot::importer;

/// The placeholders that the user did not name follow those that they did, in file order.
static void addUnnamedInputs(const FlatGraph &graph, Boundary &boundary) {
  for (NodeId id : graph.ids())
    if (graph[id].role == Role::Placeholder && graph[id].numResults > 0 && !graph.isReplacement(id))
      boundary.inputs.push_back(id);
}

static Error importSignature(mlir::ModuleOp module, StringRef name, FlatGraph &graph,
                             const ImportOptions &options) {
  Expected<Boundary> boundary = cutGraph(graph, options, *module.getContext());
  if (!boundary)
    return boundary.takeError();
  Expected<std::vector<NodeId>> order = prune(graph, boundary->outputs);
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
  Expected<proto::GraphDef> file = readModel(path);
  if (!file)
    return file.takeError();
  FlatGraph flat(std::move(*file));

  context.loadDialect<graph::GraphDialect>();
  mlir::OwningOpRef<mlir::ModuleOp> module =
      mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
  if (Error error = importSignature(*module, "main", flat, options))
    return error;
  return module;
}
