// A variable's key in the checkpoint need not be its name. The model's saver knows: its restore op
// assigns a result of RestoreV2 to each variable, in TensorFlow 2 as in 1.

#include "compiler/frontends/tensorflow/Variables.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/checkpoint/Checkpoint.h"
#include "compiler/frontends/tensorflow/proto/Types.h"
#include "dialects/support/Ports.h"

#include "llvm/ADT/DenseSet.h"

#include <variant>

using namespace llvm;

namespace tfaot::importer {
namespace {

/// Where a checkpoint holds a variable.
struct Stored {
  std::string key;
  std::string slice;
};
struct Computed {};

/// Where loading takes a variable's value from. An init op may assign a constant.
using Origin = std::variant<Computed, Stored, const proto::TensorProto *>;
using Origins = DenseMap<NodeId, Origin>;

/// The producer of a node's input, looking through nodes that only forward it.
std::optional<Port> traceInput(const FlatGraph &graph, NodeId id, int position) {
  // The bound ends a cycle.
  for (size_t steps = 0; steps < graph.size() && position < graph[id].def->input_size(); ++steps) {
    std::optional<Port> port = graph.find(graph[id].def->input(position));
    if (!port)
      break;
    Port source = graph.afterCuts(*port);
    if (!graph[source.node].is(Trait::ForwardsInput))
      return source;
    id = source.node;
    position = 0;
  }
  return std::nullopt;
}

/// The string that a restore op's constant input holds for one of its results.
std::optional<std::string> stringFor(const FlatGraph &graph, Port result, int position) {
  std::optional<Port> input = traceInput(graph, result.node, position);
  const proto::AttrValue *value = input ? graph[input->node].attr("value") : nullptr;
  if (!value)
    return std::nullopt;
  // The last value repeats.
  const auto &strings = value->tensor().string_val();
  return strings.empty() ? "" : strings[std::min<unsigned>(result.index, strings.size() - 1)];
}

Origin findOrigin(const FlatGraph &graph, NodeId write) {
  std::optional<Port> value = traceInput(graph, write, 1);
  if (!graph[write].is(Trait::AssignsVariable) || !value)
    return Computed();
  const Node &source = graph[value->node];
  // A constant with control inputs, or behind other nodes, could be in a branch.
  if (const proto::AttrValue *constant = source.attr("value");
      constant && source.op() == "Const" && source.def->input().empty() &&
      graph.find(graph[write].def->input(1)) == value)
    return &constant->tensor();
  if (!source.is(Trait::RestoresTensors))
    return Computed();
  std::optional<std::string> key = stringFor(graph, *value, 1);
  std::optional<std::string> slice = stringFor(graph, *value, 2);
  return key && slice ? Origin(Stored{*key, *slice}) : Computed();
}

/// What a loader runs, in order: the saver's restore op, and then the init ops.
std::vector<StringRef> listLoadingOps(const proto::MetaGraphDef &meta) {
  std::vector<StringRef> names{meta.saver_def().restore_op_name()};
  for (const auto &entry : meta.collection_def())
    if (entry.key() == "saved_model_main_op" || entry.key() == "legacy_init_op")
      append_range(names, entry.value().node_list().value());
  for (const auto &entry : meta.signature_def())
    if (entry.key() == "__saved_model_init_op")
      for (const auto &output : entry.value().outputs())
        names.emplace_back(output.value().name());
  return names;
}

Expected<Origins> findOrigins(FlatGraph &graph, const proto::MetaGraphDef &meta, Inliner &inliner) {
  Origins origins;
  for (StringRef name : listLoadingOps(meta)) {
    std::optional<Port> root = graph.find(name);
    if (!root)
      continue;
    Expected<std::vector<NodeId>> reached = inliner.inlineFrom(*root);
    if (!reached)
      return reached.takeError();
    DenseSet<NodeId> written;
    for (NodeId id : *reached)
      if (graph[id].is(Trait::WritesVariable))
        if (std::optional<Port> variable = traceInput(graph, id, 0))
          origins[variable->node] =
              written.insert(variable->node).second ? findOrigin(graph, id) : Computed();
  }
  return origins;
}

Error checkDeclaration(const Node &variable, const proto::TensorProto &value) {
  const proto::AttrValue *type = variable.attr("dtype");
  if (type && type->type() != value.dtype())
    return refuse("it is {0}, but the checkpoint has {1}", proto::DataType_Name(type->type()),
                  proto::DataType_Name(value.dtype()));
  const proto::AttrValue *shape = variable.attr("shape");
  Shape declared = shape ? readShape(shape->shape()) : std::nullopt;
  Shape stored = readShape(value.tensor_shape());
  // The oldest op writes an unknown shape as that of a scalar.
  if (!declared || !stored || (declared->empty() && variable.op() == "Variable") ||
      std::ranges::equal(*declared, *stored, [](int64_t size, int64_t found) {
        return size == kDynamicDim || size == found;
      }))
    return Error::success();
  return refuse("it has shape {0}, but the checkpoint has {1}", formatShape(*declared),
                formatShape(*stored));
}

Expected<proto::TensorProto> readValue(const Origin &origin, const Checkpoint &checkpoint,
                                       mlir::MLIRContext &context) {
  if (const auto *stored = std::get_if<Stored>(&origin))
    return checkpoint.read(stored->key, stored->slice, context);
  if (const auto *constant = std::get_if<const proto::TensorProto *>(&origin))
    return **constant;
  return refuse("its value is computed when the model is loaded; feed it with --input");
}

Error loadVariable(FlatGraph &graph, NodeId id, const Origin &origin, const Checkpoint &checkpoint,
                   mlir::MLIRContext &context) {
  Expected<proto::TensorProto> value = readValue(origin, checkpoint, context);
  if (!value)
    return value.takeError();
  if (Error error = checkDeclaration(graph[id], *value))
    return error;
  proto::NodeDef &def = graph.mutableDef(id);
  addAttr(def, "dtype").set_type(value->dtype());
  *addAttr(def, "value").mutable_tensor() = std::move(*value);
  return Error::success();
}

} // namespace

Error loadVariables(FlatGraph &graph, ArrayRef<NodeId> nodes, const Model &model, Inliner &inliner,
                    mlir::ModuleOp module) {
  auto variables =
      filter_to_vector(nodes, [&](NodeId id) { return graph[id].is(Trait::Variable); });
  if (variables.empty() || model.checkpoint.empty())
    return Error::success();

  mlir::MLIRContext &context = *module.getContext();
  Expected<Checkpoint> checkpoint = Checkpoint::open(model.checkpoint);
  if (!checkpoint)
    return checkpoint.takeError();
  module->setAttr(kFingerprintAttr, mlir::Builder(&context).getI64IntegerAttr(
                                        static_cast<int64_t>(checkpoint->fingerprint())));
  Expected<Origins> origins = findOrigins(graph, model.meta, inliner);
  if (!origins)
    return origins.takeError();
  for (NodeId id : variables) {
    // Without a saver, as in a TF Hub module, a variable is stored under its name.
    Origin origin = origins->lookup_or(id, Stored{graph[id].name().str()});
    if (Error error = loadVariable(graph, id, origin, *checkpoint, context))
      return refuse("variable {0}: {1}", quote(graph[id].name()), toString(std::move(error)));
  }
  return Error::success();
}

} // namespace tfaot::importer
