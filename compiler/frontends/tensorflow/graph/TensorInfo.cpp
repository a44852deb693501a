#include "compiler/frontends/tensorflow/graph/TensorInfo.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

proto::DataType typeIn(std::optional<Slot> slot) { return slot ? slot->type : proto::DT_INVALID; }

/// The type that some reader of the tensor declares for it.
proto::DataType consumedType(const FlatGraph &graph, Port port) {
  for (NodeId id : graph.ids())
    for (auto [position, spelling] : enumerate(graph[id].def->input()))
      if (!spelling.starts_with('^') && graph.find(spelling) == port)
        if (proto::DataType type = typeIn(graph[id].inputSlot(position)))
          return type;
  return proto::DT_INVALID;
}

Shape listedShape(const Node &node, StringRef key, int index) {
  const proto::AttrValue *value = node.attr(key);
  if (!value || index >= value->list().shape_size())
    return std::nullopt;
  return readShape(value->list().shape(index));
}

/// Every feature has a batch dimension.
Shape parsedFeatureShape(const Node &node, const Slot &slot) {
  StringRef output = slot.argument->name();
  if (output == "sparse_indices")
    return std::vector<int64_t>{kDynamicDim, 2};
  if (output == "sparse_shapes")
    return std::vector<int64_t>{2};
  if (output != "dense_values")
    return std::vector{kDynamicDim};
  Shape shape = listedShape(node, "dense_shapes", slot.offset);
  if (shape)
    shape->insert(shape->begin(), kDynamicDim);
  return shape;
}

Shape decodedWavShape(const Node &node, int index) {
  auto desired = [&](StringRef key) {
    const proto::AttrValue *value = node.attr(key);
    return value && value->i() > 0 ? value->i() : kDynamicDim;
  };
  if (index > 0)
    return std::vector<int64_t>();
  return std::vector{desired("desired_samples"), desired("desired_channels")};
}

Shape defaultShape(const Node &node, int index) {
  if (const proto::AttrValue *value = node.attr("value"); value && node.op() == "Const")
    return readShape(value->tensor().tensor_shape());
  if (node.op() == "DecodeWav")
    return decodedWavShape(node, index);
  if (std::optional<Slot> slot = node.outputSlot(index); slot && node.is(Trait::ParsesExamples))
    return parsedFeatureShape(node, *slot);
  if (Shape shape = listedShape(node, "output_shapes", index))
    return shape;
  // Tools that edit graphs leave stale dimensions here, so only ranks are trusted.
  Shape noted = listedShape(node, "_output_shapes", index);
  if (noted && !noted->empty())
    fill(MutableArrayRef(*noted).drop_back(node.is(Trait::RankIsLastDimension) ? 1 : 0),
         kDynamicDim);
  return noted;
}

Shape placeholderShape(const Node &node) {
  const proto::AttrValue *shape = node.attr("shape");
  return shape && node.is(Trait::Feedable) ? readShape(shape->shape()) : std::nullopt;
}

} // namespace

proto::DataType producedType(const FlatGraph &graph, Port port) {
  // The bound ends a cycle.
  for (size_t steps = 0; steps < graph.size(); ++steps) {
    const Node &node = graph[port.node];
    proto::DataType type = typeIn(node.outputSlot(port.index));
    // The nodes that inlining adds have no attributes, and hand on their first input's type.
    bool forwardsType = node.role != Role::Plain || node.is(Trait::ForwardsInput);
    if (type || !forwardsType || node.def->input().empty())
      return type;
    std::optional<Port> source = graph.find(node.def->input(0));
    if (!source)
      break;
    port = graph.afterCuts(*source);
  }
  return proto::DT_INVALID;
}

Expected<TensorInfo> describeTensor(const FlatGraph &graph, Port port) {
  const Node &node = graph[port.node];
  proto::DataType type = producedType(graph, port);
  if (!type)
    type = consumedType(graph, port);
  if (!type)
    return refuse("the graph does not give the type of output {0} of {1} ({2}); cut it at a "
                  "tensor before or after that one",
                  port.index, quote(node.name()), node.op());
  Expected<DType> dtype = readDType(type);
  if (!dtype)
    return refuse("input {0}: {1}", quote(node.name()), toString(dtype.takeError()));

  if (Shape shape = placeholderShape(node))
    return TensorInfo{*dtype, shape, true};
  return TensorInfo{*dtype, defaultShape(node, static_cast<int>(port.index)), false};
}

std::pair<proto::DataType, Shape> peekAtTensor(const Node &node, unsigned index) {
  proto::DataType type = typeIn(node.outputSlot(index));
  if (node.op() == "VarHandleOp")
    return {type, std::vector<int64_t>()};
  auto position = static_cast<int>(index);
  Shape shape = placeholderShape(node);
  if (!shape)
    shape = listedShape(node, "_output_shapes", position);
  return {type, shape ? shape : defaultShape(node, position)};
}

} // namespace tfaot::importer
