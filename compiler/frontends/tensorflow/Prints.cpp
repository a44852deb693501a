#include "compiler/frontends/tensorflow/Prints.h"

#include "compiler/frontends/tensorflow/graph/TensorInfo.h"
#include "compiler/lowering/OpTable.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// The texts are one more than the tensors, and lie around them.
struct PrintedLine {
  std::vector<std::string> texts{""};
  std::vector<std::string> tensors;
  /// What the nodes that are left out wait for. It keeps the print within its branch.
  SetVector<NodeId> controls;
};

class PrintRewriter {
public:
  PrintRewriter(FlatGraph &graph, ArrayRef<NodeId> needed, ArrayRef<NodeId> inputs,
                ArrayRef<NodeId> prints);
  void rewrite(NodeId print);

private:
  SmallVector<NodeId> sourcesOf(NodeId id) const;
  bool isHarmless(NodeId id) const;
  const Node *producerOf(StringRef spelling) const;
  std::optional<StringRef> constantText(StringRef spelling) const;
  void addValue(StringRef spelling, StringRef quote, PrintedLine &line) const;
  void addFormatted(const Node &format, PrintedLine &line) const;
  void leaveOut(StringRef spelling, PrintedLine &line) const;

  FlatGraph &graph;
  BitVector isComputable;
};

} // namespace

/// A node is computable if it is needed anyway, or if it and all that it depends on are harmless.
PrintRewriter::PrintRewriter(FlatGraph &graph, ArrayRef<NodeId> needed, ArrayRef<NodeId> inputs,
                             ArrayRef<NodeId> prints)
    : graph(graph), isComputable(graph.size()) {
  for (NodeId id : concat<const NodeId>(needed, inputs))
    isComputable.set(id);
  SetVector<NodeId> reached(from_range, prints);
  DenseMap<NodeId, SmallVector<NodeId, 2>> users;
  for (size_t next = 0; next < reached.size(); ++next)
    for (NodeId source : sourcesOf(reached[next]))
      if (!isComputable[source]) {
        reached.insert(source);
        users[source].push_back(reached[next]);
      }

  ArrayRef<NodeId> optional = reached.getArrayRef().drop_front(prints.size());
  SetVector<NodeId> lost(from_range,
                         make_filter_range(optional, [&](NodeId id) { return !isHarmless(id); }));
  for (size_t next = 0; next < lost.size(); ++next)
    lost.insert_range(
        make_filter_range(users[lost[next]], [&](NodeId id) { return !isComputable[id]; }));
  for (NodeId id : optional) {
    isComputable[id] = !lost.contains(id);
    if (isComputable[id])
      addAttr(graph.mutableDef(id), kOnlyPrintedAttr).set_b(true);
  }
}

SmallVector<NodeId> PrintRewriter::sourcesOf(NodeId id) const {
  SmallVector<NodeId> sources;
  for (StringRef spelling : graph[id].def->input())
    if (std::optional<Port> port = graph.find(spelling);
        port && !(spelling.starts_with("^") && graph.isCut(port->node)))
      sources.push_back(graph.afterCuts(*port).node);
  return sources;
}

/// Whether it can be compiled, and adds neither an input nor state.
bool PrintRewriter::isHarmless(NodeId id) const {
  const Node &node = graph[id];
  if (node.role == Role::Placeholder || producedType(graph, {id, 0}) == proto::DT_STRING)
    return false;
  if (node.role != Role::Plain || node.is(Trait::Feedable))
    return true;
  if (!node.definition || !OpTable::get().find(node.op()))
    return false;
  std::optional<Slot> first = node.inputSlot(0);
  bool readsVariable = first && first->type == proto::DT_RESOURCE && node.countOutputs() == 1;
  return !node.is(Trait::WritesVariable) &&
         (!node.definition->is_stateful() || node.is(Trait::Variable) || readsVariable);
}

/// Looks through the nodes that only pass it on.
const Node *PrintRewriter::producerOf(StringRef spelling) const {
  // A damaged graph may have a cycle of them.
  for (size_t steps = 0; steps < graph.size(); ++steps) {
    std::optional<Port> port = graph.find(spelling);
    if (!port)
      break;
    const Node &node = graph[graph.afterCuts(*port).node];
    if (!node.is(Trait::ForwardsInput) || node.def->input().empty())
      return &node;
    spelling = node.def->input(0);
  }
  return nullptr;
}

std::optional<StringRef> PrintRewriter::constantText(StringRef spelling) const {
  const Node *node = producerOf(spelling);
  const proto::AttrValue *value = node && node->op() == "Const" ? node->attr("value") : nullptr;
  if (!value || value->tensor().string_val_size() != 1 ||
      !value->tensor().tensor_shape().dim().empty())
    return std::nullopt;
  return value->tensor().string_val(0);
}

void PrintRewriter::leaveOut(StringRef spelling, PrintedLine &line) const {
  SetVector<NodeId> reached;
  if (std::optional<Port> port = graph.find(spelling))
    reached.insert(graph.afterCuts(*port).node);
  for (size_t next = 0; next < reached.size(); ++next) {
    NodeId id = reached[next];
    if (isComputable[id])
      line.controls.insert(id);
    // A control edge cannot cross the border of a loop.
    else if (graph[id].role == Role::Plain)
      reached.insert_range(sourcesOf(id));
  }
}

void PrintRewriter::addValue(StringRef spelling, StringRef quote, PrintedLine &line) const {
  std::optional<Port> port = graph.find(spelling);
  if (port && isComputable[graph.afterCuts(*port).node] &&
      producedType(graph, graph.afterCuts(*port)) != proto::DT_STRING) {
    line.tensors.emplace_back(spelling);
    line.texts.emplace_back();
    return;
  }
  std::optional<StringRef> text = constantText(spelling);
  line.texts.back() += text ? (quote + *text + quote).str() : "?";
  leaveOut(spelling, line);
}

static StringRef textAttr(const Node &node, StringRef name) {
  const proto::AttrValue *value = node.attr(name);
  return value ? StringRef(value->s()) : "";
}

static SmallVector<StringRef> dataInputsOf(const Node &node) {
  return to_vector_of<StringRef>(make_filter_range(
      node.def->input(), [](StringRef spelling) { return !spelling.starts_with("^"); }));
}

void PrintRewriter::addFormatted(const Node &format, PrintedLine &line) const {
  StringRef rest = textAttr(format, "template");
  for (StringRef spelling : dataInputsOf(format)) {
    auto [before, after] = rest.split(textAttr(format, "placeholder"));
    line.texts.back() += before;
    addValue(spelling, "\"", line);
    rest = after;
  }
  line.texts.back() += rest;
}

void PrintRewriter::rewrite(NodeId print) {
  const Node &node = graph[print];
  SmallVector<StringRef> inputs = dataInputsOf(node);
  if (inputs.empty())
    return;
  proto::NodeDef &def = graph.mutableDef(print);
  PrintedLine line;
  if (node.countOutputs() == 1) {
    line.tensors.emplace_back(inputs.front());
    line.texts.back() = textAttr(node, "message");
    for (StringRef spelling : drop_begin(inputs)) {
      line.texts.back() += "[";
      addValue(spelling, "", line);
      line.texts.back() += "]";
    }
    line.texts.back() += "\n";
  } else {
    const Node *format = producerOf(inputs.front());
    if (format && format->op() == "StringFormat") {
      addFormatted(*format, line);
      leaveOut(inputs.front(), line);
      addAttr(def, "summarize").set_i(format->attr("summarize")->i());
    } else {
      addValue(inputs.front(), "", line);
    }
    line.texts.back() += textAttr(node, "end");
  }

  std::vector<std::string> spellings = line.tensors;
  append_range(spellings, drop_begin(def.input(), inputs.size()));
  for (NodeId control : line.controls)
    if (!graph.isReplacement(control) || graph[control].role != Role::Placeholder)
      spellings.push_back(("^" + graph[control].name()).str());
  def.mutable_input()->Assign(spellings.begin(), spellings.end());
  addAttr(def, kPrintedTextsAttr)
      .mutable_list()
      ->mutable_s()
      ->Assign(line.texts.begin(), line.texts.end());
}

bool choosePrinted(FlatGraph &graph, ArrayRef<NodeId> needed, ArrayRef<NodeId> inputs) {
  auto prints = filter_to_vector(needed, [&](NodeId id) { return graph[id].is(Trait::Prints); });
  if (prints.empty())
    return false;
  PrintRewriter rewriter(graph, needed, inputs, prints);
  for (NodeId print : prints)
    rewriter.rewrite(print);
  return true;
}

} // namespace tfaot::importer
