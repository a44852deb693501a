#include "compiler/frontends/tensorflow/graph/FunctionBody.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tfaot::importer {

/// Whether TensorFlow runs the node even in a function that does not list it among its control
/// outputs, as old functions do not.
static bool alwaysRuns(const NodeView &node) {
  bool callsFunction = any_of(std::array{Trait::Call, Trait::If, Trait::Case, Trait::While},
                              [&](Trait trait) { return node.is(trait); });
  return node.is(Trait::WritesVariable) || node.is(Trait::Asserts) ||
         (callsFunction && node.definition->is_stateful());
}

int64_t countNodes(const proto::FunctionDef &function) {
  const proto::OpDef &signature = function.signature();
  return int64_t{1} + function.node_def_size() + signature.input_arg_size() +
         signature.output_arg_size();
}

FunctionBody::FunctionBody(const proto::FunctionDef &function, const FlatGraph &graph,
                           StringRef prefix)
    : function(function), graph(graph), prefix(prefix) {
  auto noteRead = [&](StringRef spelling) {
    if (auto [name, rest] = spelling.split(':'); !rest.empty())
      outputsRead[name].insert(rest.split(':').first);
  };
  for (const proto::NodeDef &node : function.node_def()) {
    nodes[node.name()] = &node;
    for_each(node.input(), noteRead);
  }
  for (const auto &entry : function.ret()) {
    results[entry.key()] = entry.value();
    noteRead(entry.value());
  }
}

proto::NodeDef FunctionBody::copy(const proto::NodeDef &node,
                                  const proto::NameAttrList &callee) const {
  proto::NodeDef copy = node;
  copy.set_name(prefix + node.name());
  for (std::string &input : *copy.mutable_input())
    input = translate(input);
  for (proto::AttrEntry &entry : *copy.mutable_attr())
    for (const proto::AttrEntry &given : callee.attr())
      if (entry.value().has_placeholder() && entry.value().placeholder() == given.key())
        *entry.mutable_value() = given.value();
  if (hasUnnumberedOutputs(node))
    addAttr(copy, kUnnumberedOutputsAttr).set_b(true);
  return copy;
}

std::vector<std::string> FunctionBody::effects(const Functions &functions) const {
  std::vector<std::string> controls;
  for (const auto &entry : function.control_ret())
    controls.push_back("^" + prefix + entry.value());
  for (const proto::NodeDef &node : function.node_def())
    if (functions.contains(node.op()) || alwaysRuns(graph.view(node)))
      controls.push_back("^" + prefix + node.name());
  return controls;
}

std::optional<std::vector<size_t>> FunctionBody::assertedArguments() const {
  std::vector<size_t> asserted;
  for (const proto::NodeDef &node : function.node_def()) {
    if (hasTrait(node.op(), Trait::ComputesNothing))
      continue;
    std::optional<size_t> argument;
    if (node.op() == "Assert" && !node.input().empty())
      argument = argumentBehind(node.input(0));
    if (!argument)
      return std::nullopt;
    asserted.push_back(*argument);
  }
  return asserted;
}

std::optional<size_t> FunctionBody::argumentBehind(StringRef spelling) const {
  // The bound ends a cycle.
  for (size_t steps = 0; steps < nodes.size() && spelling.contains(':'); ++steps) {
    const proto::NodeDef *node = nodes.lookup(spelling.split(':').first);
    if (!node || node->op() != "Identity" || node->input().empty())
      return std::nullopt;
    spelling = node->input(0);
  }
  for (auto [position, argument] : enumerate(function.signature().input_arg()))
    if (argument.name() == spelling)
      return position;
  return std::nullopt;
}

StringRef FunctionBody::returned(int index) const {
  return results.lookup(function.signature().output_arg(index).name());
}

bool FunctionBody::hasUnnumberedOutputs(const proto::NodeDef &node) const {
  return !graph.view(node).definition && outputsRead.lookup(node.name()).size() > 1;
}

std::string FunctionBody::translate(StringRef spelling) const {
  if (spelling.consume_front("^"))
    return "^" + prefix + spelling.str();
  auto [name, rest] = spelling.split(':');
  auto [output, digits] = rest.split(':');
  const proto::NodeDef *node = nodes.lookup(name);
  unsigned offset = 0;
  if (node && !digits.getAsInteger(10, offset)) {
    NodeView source = graph.view(*node);
    if (std::optional<uint64_t> first = source.definition ? source.findOutput(output) : 0)
      return prefix + name.str() + ":" + utostr(*first + offset);
  }
  // An argument, or else something that pruning will miss and report.
  return prefix + spelling.str();
}

} // namespace tfaot::importer
