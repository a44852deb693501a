#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/boundary/Pins.h"
#include "compiler/frontends/tensorflow/boundary/Signature.h"
#include "compiler/frontends/tensorflow/graph/TensorInfo.h"
#include "compiler/frontends/tensorflow/libtensorflow/Files.h"
#include "compiler/frontends/tensorflow/libtensorflow/Operations.h"
#include "compiler/frontends/tensorflow/libtensorflow/Original.h"
#include "compiler/frontends/tensorflow/proto/Tensors.h"
#include "dialects/host/Host.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// Finds the tensors of one signature in the graph.
class CallDescriber {
public:
  CallDescriber(const FlatGraph &graph, const Signature &signature, manifest::OriginalT &original)
      : graph(graph), signature(signature), original(original),
        call(*original.calls.emplace_back(std::make_unique<manifest::CallT>())) {}

  Error describe(const manifest::SignatureT &compiled, const ImportOptions &options,
                 mlir::func::FuncOp function) {
    for (const auto &input : compiled.inputs)
      if (Error error = bind(*input, signature.inputs, call.inputs))
        return error;
    for (const auto &output : compiled.outputs)
      if (Error error = bind(*output, signature.outputs, call.outputs))
        return error;
    for (const ImportOptions::Pin &pin : options.pins)
      if (Error error = addPin(pin, *function.getContext()))
        return error;
    call.changes_state = any_of(seq(function.getNumResults()), [&](unsigned number) {
      return tfaot::Port::fromAttributes(function.getResultAttrDict(number)).variable.has_value();
    });
    markNodesRun(compiled);
    return Error::success();
  }

private:
  std::optional<Port> find(StringRef name, const Signature::Tensors &keys) const {
    auto key = keys.find(name);
    return graph.find(key == keys.end() ? name : StringRef(key->second.name()));
  }

  Error bind(const manifest::TensorT &tensor, const Signature::Tensors &keys,
             std::vector<manifest::Endpoint> &endpoints) {
    std::optional<Port> port = find(tensor.name, keys);
    if (!port)
      return refuse("{0} is no tensor that an application can name", quote(tensor.name));
    endpoints.emplace_back(port->node, port->index);
    // TensorFlow trusts the file, and infers the rest as lowering has.
    manifest::ValueT &value = revealOutput(graph, *port, original);
    value.type = static_cast<int>(tensor.type);
    const Node &node = graph[port->node];
    if (node.role != Role::Placeholder && !node.attr("_output_shapes")) {
      value.has_rank = true;
      value.shape = tensor.shape;
    }
    return Error::success();
  }

  Error addPin(const ImportOptions::Pin &pin, mlir::MLIRContext &context) {
    std::optional<Port> port = find(pin.name, signature.inputs);
    if (!port)
      return Error::success();
    Expected<TensorInfo> info = describeTensor(graph, *port);
    if (!info)
      return info.takeError();
    Shape shape = std::exchange(info->shape, std::nullopt).value_or(std::vector<int64_t>());
    Expected<proto::NodeDef> scalar = makePin(pin, *info, context);
    if (!scalar)
      return scalar.takeError();
    Expected<mlir::Attribute> element =
        TensorDecoder(context).decode(graph.view(*scalar).attr("value")->tensor());
    if (!element)
      return element.takeError();

    auto &added = call.pins.emplace_back(std::make_unique<manifest::PinT>());
    added->tensor = std::make_unique<manifest::Endpoint>(port->node, port->index);
    added->value = makeValue(static_cast<int>(info->dtype), shape);
    append_range(added->element, storedBytes(cast<mlir::ElementsAttr>(*element)));
    added->flag = pin.name + "=" + pin.value;
    return Error::success();
  }

  bool isFed(Port port) const {
    auto isThere = [&](const manifest::Endpoint &tensor) {
      return Port{tensor.operation(), tensor.index()} == port;
    };
    return any_of(call.inputs, isThere) ||
           any_of(call.pins, [&](const auto &pin) { return isThere(*pin->tensor); });
  }

  /// Marks the nodes that TensorFlow would run. It goes no further than a tensor that is fed.
  void markNodesRun(const manifest::SignatureT &compiled) {
    SmallVector<Port> pending;
    for (const manifest::Endpoint &output : call.outputs)
      pending.push_back({output.operation(), output.index()});
    for (StringRef name : compiled.operations)
      pending.push_back(*find(name, signature.outputs));
    for (Port end : pending)
      call.ends.push_back(end.node);
    call.runs.resize(graph.size());
    while (!pending.empty()) {
      Port port = pending.pop_back_val();
      if (isFed(port) || call.runs[port.node])
        continue;
      call.runs[port.node] = true;
      for (StringRef spelling : graph[port.node].def->input())
        if (std::optional<Port> input = graph.find(spelling))
          pending.push_back(*input);
    }
  }

  const FlatGraph &graph;
  const Signature &signature;
  manifest::OriginalT &original;
  manifest::CallT &call;
};

/// Marks the outputs of signatures that were not compiled, so that an error can name the flag.
void markOtherSignatures(const proto::MetaGraphDef &meta, ArrayRef<Signature> chosen,
                         const FlatGraph &graph, manifest::OriginalT &original) {
  for (const auto &entry : meta.signature_def())
    if (!entry.key().starts_with("__saved_model_") &&
        none_of(chosen, [&](const Signature &one) { return one.name == entry.key(); }))
      for (const auto &output : entry.value().outputs())
        if (std::optional<Port> port = graph.find(output.value().name()))
          original.operations[port->node]->signature = entry.key();
}

} // namespace

Error describeOriginal(StringRef path, const ImportOptions &options, mlir::ModuleOp lowered,
                       manifest::ManifestT &manifest) {
  Expected<Model> model = readModel(path, options);
  if (!model)
    return model.takeError();
  FlatGraph graph(std::move(*model->meta.mutable_graph_def()), model->opDefinitions());
  Expected<std::vector<Signature>> chosen = chooseSignatures(model->meta, graph, options);
  if (!chosen)
    return chosen.takeError();

  manifest::OriginalT &original = *(manifest.original = std::make_unique<manifest::OriginalT>());
  describeOperations(graph, original);
  markOtherSignatures(model->meta, *chosen, graph, original);
  for (auto [signature, compiled, function] :
       zip_first(*chosen, manifest.signatures, host::entriesOf(lowered)))
    if (Error error = CallDescriber(graph, signature, original)
                          .describe(*compiled, optionsFor(signature, *chosen, options), function))
      return error;
  return describeFiles(*model, original);
}

} // namespace tfaot::importer
