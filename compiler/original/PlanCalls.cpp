#include "compiler/import/Boundary.h"
#include "compiler/import/Errors.h"
#include "compiler/import/ReadModel.h"
#include "compiler/original/Original.h"
#include "compiler/original/Reach.h"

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

/// What a run that fetches the output has to bring or accept: the placeholders that it reads,
/// whether they are the file's or stand at a cut, and the updates that it makes.
static BitVector needsOf(const FlatGraph &graph, importer::Port output) {
  BitVector needs(graph.size());
  BitVector reached = reach(graph, output, [&](importer::Port port) {
    importer::Port source = graph.afterCuts(port);
    if (graph[source.node].role == Role::Placeholder)
      needs.set(source.node);
    return source != port;
  });
  for (NodeId id : reached.set_bits())
    if (mayUpdate(graph, graph[id]))
      needs.set(id);
  return needs;
}

/// An application may feed an input that has a default in some runs, and not in others.
static void addPart(ImportOptions::Part part, const FlatGraph &graph,
                    std::vector<ImportOptions::Part> &parts) {
  auto add = [&] {
    part.name = parts.empty() ? "main" : "main_" + std::to_string(parts.size());
    parts.push_back(part);
  };
  add();
  auto hasDefault = [&](const ImportOptions::Input &input) {
    return graph[graph.find(input.name)->node].op() == "PlaceholderWithDefault";
  };
  if (std::erase_if(part.inputs, hasDefault) > 0)
    add();
}

static std::vector<ImportOptions::Part> findParts(const FlatGraph &graph, const Boundary &boundary,
                                                  const ImportOptions &options) {
  auto needs =
      map_to_vector(boundary.outputs, [&](importer::Port port) { return needsOf(graph, port); });
  std::vector<ImportOptions::Part> parts;
  for (auto [number, granted] : enumerate(needs)) {
    if (is_contained(ArrayRef(needs).take_front(number), granted))
      continue;
    ImportOptions::Part part;
    for (auto [input, placeholder] : zip_equal(options.inputs, boundary.inputs))
      if (granted[placeholder])
        part.inputs.push_back(input);
    for (auto [name, needed] : zip_equal(boundary.outputNames, needs))
      if (needed.subsetOf(granted))
        part.outputs.push_back(name);
    addPart(std::move(part), graph, parts);
  }
  return parts;
}

Error tfaot::planCalls(StringRef path, ImportOptions &options, mlir::MLIRContext &context) {
  Expected<Model> model = readModel(path, options);
  if (!model)
    return model.takeError();
  if (Error error = checkKind(*model, options))
    return error;
  FlatGraph graph(std::move(*model->meta.mutable_graph_def()));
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
