#include "compiler/frontends/tensorflow/FlatGraph.h"

#include "compiler/frontends/tensorflow/Errors.h"

#include "llvm/ADT/StringSwitch.h"

#include <limits>

using namespace llvm;

namespace tfaot::importer {

/// Each output up to the last one used costs memory. The widest real nodes, which unstack a long
/// sequence, have some thousands.
constexpr unsigned kMaxOutputs = 1 << 16;
/// Stands for all larger indices, some of which hash maps reserve.
constexpr unsigned kAbsurdIndex = std::numeric_limits<int>::max();
/// Before this version a Placeholder wrote an unknown shape as that of a scalar.
constexpr int kFirstProducerWithScalarPlaceholders = 22;

static Role roleOf(StringRef op) {
  if (op == "Placeholder" || op == "PlaceholderV2")
    return Role::Placeholder;
  op.consume_front("Ref");
  return StringSwitch<Role>(op)
      .Case("Enter", Role::Enter)
      .Case("Merge", Role::Merge)
      .Case("Switch", Role::Switch)
      .Case("LoopCond", Role::LoopCond)
      .Case("NextIteration", Role::NextIteration)
      .Case("Exit", Role::Exit)
      .Default(Role::Plain);
}

static unsigned mostOutputs(const Node &node) {
  if (node.role == Role::Merge || node.role == Role::Switch)
    return 2;
  if (node.role != Role::Plain || node.op() == "Const" || node.op() == "Identity" ||
      node.op() == "PlaceholderWithDefault")
    return 1;
  return kMaxOutputs;
}

static void upgradePlaceholder(proto::NodeDef &node) {
  for (proto::AttrEntry &entry : *node.mutable_attr())
    if (entry.key() == "shape" && entry.value().shape().dim().empty())
      entry.mutable_value()->mutable_shape()->set_unknown_rank(true);
}

const proto::AttrValue *Node::attr(StringRef key) const {
  // As in a protobuf map, the last entry wins.
  for (const proto::AttrEntry &entry : reverse(def->attr()))
    if (entry.key() == key)
      return &entry.value();
  return nullptr;
}

proto::AttrValue &addAttr(proto::NodeDef &node, StringRef key) {
  proto::AttrEntry *entry = node.add_attr();
  entry->set_key(key.str());
  return *entry->mutable_value();
}

FlatGraph::FlatGraph(proto::GraphDef graph)
    : file(std::move(graph)), numFileNodes(file.node_size()) {
  bool isOld = file.versions().producer() < kFirstProducerWithScalarPlaceholders;
  nodes.reserve(numFileNodes);
  for (proto::NodeDef &def : *file.mutable_node()) {
    if (isOld && def.op() == "Placeholder")
      upgradePlaceholder(def);
    enroll(def);
  }
}

NodeId FlatGraph::enroll(proto::NodeDef &def) {
  NodeId id = nodes.size();
  auto [entry, isNew] = names.try_emplace(def.name(), NameEntry{id, false});
  entry->second.isAmbiguous = !isNew;
  nodes.push_back({&def, roleOf(def.op())});
  return id;
}

NodeId FlatGraph::add(proto::NodeDef def) { return enroll(*file.add_node() = std::move(def)); }

std::optional<Port> FlatGraph::find(StringRef spelling) const {
  spelling.consume_front("^");
  unsigned index = 0;
  auto [name, digits] = spelling.rsplit(':');
  if (digits.empty() || !all_of(digits, isDigit))
    name = spelling;
  else if (digits.getAsInteger(10, index) || index > kAbsurdIndex)
    index = kAbsurdIndex;
  auto entry = names.find(name);
  if (entry == names.end())
    return std::nullopt;
  return Port{entry->second.node, index};
}

Error FlatGraph::check(Port port) const {
  const Node &node = nodes[port.node];
  if (names.lookup(node.name()).isAmbiguous)
    return refuse("several nodes are named {0}; export the model again", quote(node.name()));
  if (port.index >= mostOutputs(node))
    return refuse("node {0} ({1}) has no output {2}", quote(node.name()), node.op(), port.index);
  return Error::success();
}

NodeId FlatGraph::cut(Port port, proto::NodeDef replacement) {
  proto::NodeDef *def = file.add_node();
  *def = std::move(replacement);
  nodes.push_back({def, roleOf(def->op())});
  return cuts[port.node][port.index] = nodes.size() - 1;
}

Port FlatGraph::afterCuts(Port port) const {
  auto outputs = cuts.find(port.node);
  if (outputs != cuts.end() && outputs->second.contains(port.index))
    return {outputs->second.lookup(port.index), 0};
  auto source = forwarded.find({port.node, port.index});
  return source == forwarded.end() ? port : Port{source->second, 0};
}

} // namespace tfaot::importer
