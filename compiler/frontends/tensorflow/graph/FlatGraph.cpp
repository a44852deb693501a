#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

#include "compiler/frontends/Errors.h"

#include <limits>

using namespace llvm;

namespace tfaot::importer {

/// Each output up to the last one used costs memory. The widest real nodes, which unstack a long
/// sequence, have some thousands.
constexpr unsigned kMaxOutputs = 1 << 16;
/// Stands for all larger indices, some of which hash maps reserve.
constexpr unsigned kMaxIndex = std::numeric_limits<int>::max();
/// Before this version a Placeholder wrote an unknown shape as that of a scalar.
constexpr int kFirstProducerWithScalarPlaceholders = 22;

static Role roleOf(StringRef op) {
  for (auto [trait, role] : {std::pair{Trait::Placeholder, Role::Placeholder},
                             {Trait::Enter, Role::Enter},
                             {Trait::Merge, Role::Merge},
                             {Trait::Switch, Role::Switch},
                             {Trait::NextIteration, Role::NextIteration},
                             {Trait::Exit, Role::Exit}})
    if (hasTrait(op, trait))
      return role;
  return op == "LoopCond" ? Role::LoopCond : Role::Plain;
}

/// A node without outputs is still named by index 0.
static uint64_t maxOutputs(const Node &node) {
  uint64_t count = node.role == Role::Join ? 1 : node.countOutputs().value_or(kMaxOutputs);
  return std::clamp<uint64_t>(count, 1, kMaxOutputs);
}

static void upgradePlaceholder(proto::NodeDef &node) {
  for (proto::AttrEntry &entry : *node.mutable_attr())
    if (entry.key() == "shape" && entry.value().shape().dim().empty())
      entry.mutable_value()->mutable_shape()->set_unknown_rank(true);
}

SmallVector<NodeId> Node::dependencies() const {
  auto all = to_vector_of<NodeId>(controls);
  for (Port input : inputs)
    all.push_back(input.node);
  return all;
}

proto::AttrValue &addAttr(proto::NodeDef &node, StringRef key) {
  proto::AttrEntry *entry = node.add_attr();
  entry->set_key(key.str());
  return *entry->mutable_value();
}

FlatGraph::FlatGraph(proto::GraphDef graph, OpDefinitions ops)
    : file(std::move(graph)), ops(std::move(ops)), numFileNodes(file.node_size()) {
  bool isOld = file.versions().producer() < kFirstProducerWithScalarPlaceholders;
  nodes.reserve(numFileNodes);
  for (proto::NodeDef &def : *file.mutable_node()) {
    if (isOld && def.op() == "Placeholder")
      upgradePlaceholder(def);
    addNamed(def);
  }
}

NodeId FlatGraph::addNamed(const proto::NodeDef &def) {
  NodeId id = nodes.size();
  auto [entry, isNew] = names.try_emplace(def.name(), NameEntry{id, false});
  entry->second.isAmbiguous = !isNew;
  nodes.push_back({view(def), roleOf(def.op())});
  return id;
}

NodeId FlatGraph::add(proto::NodeDef def) { return addNamed(*file.add_node() = std::move(def)); }

void FlatGraph::retireCall(NodeId id, StringRef done) {
  proto::NodeDef &def = mutableDef(id);
  def.set_op("NoOp");
  def.clear_attr();
  def.clear_input();
  def.add_input("^" + done.str());
  nodes[id].definition = ops.find(def.op());
}

std::optional<Port> FlatGraph::find(StringRef spelling) const {
  spelling.consume_front("^");
  unsigned index = 0;
  auto [name, digits] = spelling.rsplit(':');
  if (digits.empty() || !all_of(digits, isDigit))
    name = spelling;
  else if (digits.getAsInteger(10, index) || index > kMaxIndex)
    index = kMaxIndex;
  auto entry = names.find(name);
  if (entry == names.end())
    return std::nullopt;
  return Port{entry->second.node, index};
}

Error FlatGraph::check(Port port) const {
  const Node &node = nodes[port.node];
  if (names.lookup(node.name()).isAmbiguous)
    return refuse("several nodes are named {0}; export the model again", quote(node.name()));
  if (port.index >= maxOutputs(node) && !forwarded.contains({port.node, port.index}))
    return refuse("node {0} ({1}) has no output {2}", quote(node.name()), node.op(), port.index);
  return Error::success();
}

NodeId FlatGraph::cut(Port port, proto::NodeDef replacement) {
  proto::NodeDef *def = file.add_node();
  *def = std::move(replacement);
  nodes.push_back({view(*def), roleOf(def->op())});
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
