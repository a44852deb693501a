#include "compiler/frontends/tensorflow/boundary/Boundary.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/boundary/Pins.h"
#include "compiler/frontends/tensorflow/graph/FunctionBody.h"
#include "compiler/frontends/tensorflow/graph/Sinks.h"
#include "compiler/frontends/tensorflow/graph/TensorInfo.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// The most names that an error lists of each kind.
constexpr size_t kMaxSuggestions = 5;

enum class Side : uint8_t { Input, Output };

/// The nodes whose names contain `wanted` or are a few typing errors from it, nearest first.
std::vector<NodeId> similarNodes(const FlatGraph &graph, StringRef wanted) {
  unsigned tolerance = wanted.size() / 3 + 1;
  std::vector<std::pair<size_t, NodeId>> ranked;
  for (NodeId id : graph.ids()) {
    StringRef name = graph[id].name();
    if (unsigned edits = name.edit_distance_insensitive(wanted, true, tolerance);
        edits <= tolerance)
      ranked.emplace_back(edits, id);
    else if (name.contains_insensitive(wanted))
      ranked.emplace_back(name.size() - wanted.size(), id);
  }
  sort(ranked);
  return {make_second_range(ranked).begin(), make_second_range(ranked).end()};
}

std::string listNames(const FlatGraph &graph, StringRef lead, ArrayRef<NodeId> nodes) {
  if (nodes.empty())
    return "";
  auto names = map_range(nodes.take_front(kMaxSuggestions),
                         [&](NodeId id) { return quote(graph[id].name()); });
  return formatv("; {0} {1}{2}", lead, join(names, ", "),
                 nodes.size() > kMaxSuggestions ? ", ..." : "");
}

Error refuseName(const FlatGraph &graph, const Signature::Tensors &keys, StringRef spelling,
                 Side side) {
  auto isInput = [&](NodeId id) { return graph[id].role == Role::Placeholder && !graph.isCut(id); };
  std::string usual;
  if (!keys.empty())
    usual = "; the signature has " + quoteAll(make_first_range(keys));
  else if (side == Side::Input)
    usual = listNames(graph, "its placeholders are", filter_to_vector(graph.ids(), isInput));
  else
    usual = listNames(graph, "its likely outputs are", findSinks(graph));
  return refuse(
      "the graph has no tensor {0}{1}{2}", quote(spelling),
      listNames(graph, "similar names are", similarNodes(graph, spelling.rsplit(':').first)),
      usual);
}

/// `spelling` is one of `keys`, or else a tensor's name.
Expected<Port> resolve(const FlatGraph &graph, const Signature::Tensors &keys, StringRef spelling,
                       Side side) {
  auto key = keys.find(spelling);
  StringRef tensor = key == keys.end() ? spelling : key->second.name();
  if (key != keys.end() && tensor.empty())
    return refuse("{0} is a sparse or ragged tensor; name its parts with --input and --output",
                  quote(spelling));
  std::optional<Port> port = graph.find(tensor);
  if (!port || tensor.starts_with("^"))
    return refuseName(graph, keys, tensor, side);
  if (Error error = graph.check(*port))
    return error;
  if (side == Side::Input && graph.afterCuts(*port) != *port)
    return refuse("{0} is given more than once by --input and --set", quote(spelling));
  if (const Node &node = graph[port->node];
      side == Side::Input && node.attr(kUnnumberedOutputsAttr))
    return refuse("node {0} ({1}) has several outputs, and the file does not give their order; cut "
                  "the graph at tensors after it, or compile the SavedModel",
                  quote(node.name()), node.op());
  return *port;
}

Expected<Shape> mergeShapes(const ImportOptions::Input &input, const TensorInfo &info) {
  if (!input.shape || !info.shape)
    return input.shape ? input.shape : info.shape;
  std::vector<int64_t> merged = *input.shape;
  bool fits = merged.size() == info.shape->size();
  if (fits) {
    for (auto [size, known] : zip_equal(merged, *info.shape)) {
      size = size == kDynamicDim ? known : size;
      fits &= known == kDynamicDim || known == size;
    }
  }
  if (!fits && info.isShapeBinding)
    return refuse("input {0} is given the shape {1}, but the model has {2}; write ? for a "
                  "dimension that the model fixes",
                  quote(input.name), formatShape(*input.shape), formatShape(*info.shape));
  return merged;
}

Expected<proto::NodeDef> makePlaceholder(const ImportOptions::Input &input,
                                         const TensorInfo &info) {
  Expected<Shape> shape = mergeShapes(input, info);
  if (!shape)
    return shape.takeError();
  proto::NodeDef node;
  node.set_name(input.name);
  node.set_op("Placeholder");
  addAttr(node, "dtype").set_type(static_cast<proto::DataType>(info.dtype));
  writeShape(*shape, *addAttr(node, "shape").mutable_shape());
  return node;
}

Expected<NodeId> cutAt(FlatGraph &graph, const Signature::Tensors &keys, StringRef spelling,
                       function_ref<Expected<proto::NodeDef>(const TensorInfo &)> makeNode) {
  Expected<Port> port = resolve(graph, keys, spelling, Side::Input);
  if (!port)
    return port.takeError();
  Expected<TensorInfo> info = describeTensor(graph, *port);
  if (!info)
    return info.takeError();
  // A signature may contradict its graph, and an old one calls every unknown shape a scalar.
  if (auto key = keys.find(spelling);
      !info->shape && key != keys.end() && !key->second.tensor_shape().dim().empty())
    info->shape = readShape(key->second.tensor_shape());
  Expected<proto::NodeDef> node = makeNode(*info);
  if (!node)
    return node.takeError();
  return graph.cut(*port, std::move(*node));
}

Expected<NodeId> cutInput(FlatGraph &graph, const Signature::Tensors &keys,
                          const ImportOptions::Input &input) {
  return cutAt(graph, keys, input.name,
               [&](const TensorInfo &info) { return makePlaceholder(input, info); });
}

/// Cuts at the signature's inputs that the command line leaves out. Where that asks for only a
/// part of the signature, they become inputs only if they turn out to be needed.
Error cutOtherInputs(FlatGraph &graph, const Signature::Tensors &keys, const ImportOptions &options,
                     Boundary &boundary) {
  bool isWhole = options.outputs.empty() && all_of(options.inputs, [&](const auto &input) {
                   return keys.contains(input.name);
                 });
  for (const auto &[key, tensor] : keys) {
    std::optional<Port> port = graph.find(tensor.name());
    if (port ? graph.afterCuts(*port) != *port : !isWhole)
      continue;
    Expected<NodeId> input = cutInput(graph, keys, {key});
    if (!input)
      return input.takeError();
    if (isWhole)
      boundary.inputs.push_back(*input);
  }
  return Error::success();
}

Error findOutputs(const FlatGraph &graph, const Signature::Tensors &keys,
                  ArrayRef<std::string> names, Boundary &boundary) {
  boundary.outputNames = names;
  if (names.empty())
    append_range(boundary.outputNames, make_first_range(keys));
  if (boundary.outputNames.empty())
    for (NodeId id : findSinks(graph))
      boundary.outputNames.push_back(graph[id].name().str());
  if (boundary.outputNames.empty())
    return refuse("no node of the graph looks like an output; name one with --output");
  for (const std::string &name : boundary.outputNames) {
    Expected<Port> port = resolve(graph, keys, name, Side::Output);
    if (!port)
      return port.takeError();
    boundary.outputs.push_back(graph.afterCuts(*port));
  }
  return Error::success();
}

} // namespace

Expected<Boundary> cutGraph(FlatGraph &graph, const Signature &signature,
                            const ImportOptions &options, mlir::MLIRContext &context) {
  Boundary boundary;
  for (const ImportOptions::Input &input : options.inputs)
    if (Error error =
            cutInput(graph, signature.inputs, input).moveInto(boundary.inputs.emplace_back()))
      return error;
  for (const ImportOptions::Pin &pin : options.pins) {
    auto make = [&](const TensorInfo &info) { return makePin(pin, info, context); };
    if (Error error = cutAt(graph, signature.inputs, pin.name, make).takeError())
      return error;
  }
  if (Error error = cutOtherInputs(graph, signature.inputs, options, boundary))
    return error;
  if (Error error = findOutputs(graph, signature.outputs, options.outputs, boundary))
    return error;
  return boundary;
}

} // namespace tfaot::importer
