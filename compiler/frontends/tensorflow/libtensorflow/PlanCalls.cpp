#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/boundary/Boundary.h"
#include "compiler/frontends/tensorflow/files/ReadModel.h"
#include "compiler/frontends/tensorflow/libtensorflow/Original.h"

using namespace llvm;
using namespace tfaot;
using namespace tfaot::importer;

static Error checkKind(const Model &model, const ImportOptions &options) {
  if (model.isText)
    return refuse("{0} is text; --emit=libtensorflow needs the binary file that the application "
                  "loads",
                  quote(model.file));
  if (model.kind == Model::Kind::MetaGraph || !options.checkpoint.empty())
    return refuse("--emit=libtensorflow takes a frozen GraphDef or a SavedModel, and no separate "
                  "checkpoint");
  SmallVector<StringRef> names(options.outputs.begin(), options.outputs.end());
  for (const ImportOptions::Input &input : options.inputs)
    names.emplace_back(input.name);
  for (StringRef name : names)
    if (name.contains('>'))
      return refuse("{0} is inside a function, where no application of libtensorflow can reach it",
                    quote(name));
  return Error::success();
}

/// An application may feed an input that has a default in some runs, and not in others.
static std::vector<ImportOptions::Part> findParts(const FlatGraph &graph, const Boundary &boundary,
                                                  const ImportOptions &options) {
  auto hasDefault = [&](const ImportOptions::Input &input) {
    return graph[graph.find(input.name)->node].op() == "PlaceholderWithDefault";
  };
  ImportOptions::Part withDefaults{"main_1", options.inputs, boundary.outputNames};
  if (std::erase_if(withDefaults.inputs, hasDefault) == 0)
    return {};
  return {{"main", options.inputs, boundary.outputNames}, withDefaults};
}

Error importer::planCalls(StringRef path, ImportOptions &options, mlir::MLIRContext &context) {
  Expected<Model> model = readModel(path, options);
  if (!model)
    return model.takeError();
  if (Error error = checkKind(*model, options))
    return error;
  FlatGraph graph(std::move(*model->meta.mutable_graph_def()), model->opDefinitions());
  Expected<std::vector<Signature>> chosen = chooseSignatures(model->meta, graph, options);
  if (!chosen)
    return chosen.takeError();
  const Signature &first = chosen->front();
  if (!options.signatures.empty() || !first.inputs.empty() || !first.outputs.empty())
    return Error::success();
  Expected<Boundary> boundary = cutGraph(graph, first, options, context);
  if (!boundary)
    return boundary.takeError();
  options.parts = findParts(graph, *boundary, options);
  return Error::success();
}
