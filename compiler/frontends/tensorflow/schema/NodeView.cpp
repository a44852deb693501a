#include "compiler/frontends/tensorflow/schema/NodeView.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace tfaot::importer {

using Argument = proto::OpDef::ArgDef;

/// How many tensors an argument stands for.
static std::optional<uint64_t> countTensors(const NodeView &node, const Argument &argument) {
  if (!argument.number_attr().empty()) {
    const proto::AttrValue *count = node.attr(argument.number_attr());
    return count && isUInt<31>(count->i()) ? std::optional<uint64_t>(count->i()) : std::nullopt;
  }
  if (!argument.type_list_attr().empty()) {
    const proto::AttrValue *types = node.attr(argument.type_list_attr());
    return types ? std::optional<uint64_t>(types->list().type_size()) : std::nullopt;
  }
  return 1;
}

static proto::DataType typeOf(const NodeView &node, const Argument &argument, int offset) {
  if (!argument.type_list_attr().empty()) {
    const auto &types = node.attr(argument.type_list_attr())->list();
    return offset < types.type_size() ? types.type(offset) : proto::DT_INVALID;
  }
  if (argument.type_attr().empty())
    return argument.type();
  const proto::AttrValue *type = node.attr(argument.type_attr());
  return type ? type->type() : proto::DT_INVALID;
}

static std::optional<Slot> findSlot(const NodeView &node,
                                    const google::protobuf::RepeatedPtrField<Argument> &arguments,
                                    uint64_t index) {
  for (const Argument &argument : arguments) {
    std::optional<uint64_t> count = countTensors(node, argument);
    if (!count)
      break;
    if (auto offset = static_cast<int>(index); index < *count)
      return Slot{&argument, offset, typeOf(node, argument, offset)};
    index -= *count;
  }
  return std::nullopt;
}

/// How many tensors the first `arguments` of the node's outputs stand for.
static std::optional<uint64_t> countLeadingOutputs(const NodeView &node, int arguments) {
  uint64_t total = 0;
  for (int position = 0; position < arguments; ++position) {
    std::optional<uint64_t> count = countTensors(node, node.definition->output_arg(position));
    if (!count)
      return std::nullopt;
    total += *count;
  }
  return total;
}

const proto::AttrValue *NodeView::attr(StringRef key) const {
  // As in a protobuf map, the last entry wins.
  for (const proto::AttrEntry &entry : reverse(def->attr()))
    if (entry.key() == key)
      return &entry.value();
  if (definition)
    for (const proto::OpDef::AttrDef &attribute : definition->attr())
      if (attribute.name() == key && attribute.has_default_value())
        return &attribute.default_value();
  return nullptr;
}

std::optional<Slot> NodeView::inputSlot(uint64_t index) const {
  return definition ? findSlot(*this, definition->input_arg(), index) : std::nullopt;
}

std::optional<Slot> NodeView::outputSlot(uint64_t index) const {
  return definition ? findSlot(*this, definition->output_arg(), index) : std::nullopt;
}

std::optional<uint64_t> NodeView::countOutputs() const {
  return definition ? countLeadingOutputs(*this, definition->output_arg_size()) : std::nullopt;
}

std::optional<uint64_t> NodeView::findOutput(StringRef name) const {
  for (int position = 0; definition && position < definition->output_arg_size(); ++position)
    if (definition->output_arg(position).name() == name)
      return countLeadingOutputs(*this, position);
  return std::nullopt;
}

} // namespace tfaot::importer
