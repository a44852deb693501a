#include "compiler/frontends/tensorflow/FunctionBody.h"

#include "compiler/frontends/tensorflow/FlatGraph.h"
#include "compiler/frontends/tensorflow/OutputNames.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tfaot::importer {

/// How the names of ops start that write to a variable.
constexpr StringLiteral kWritingOps =
    "Assign Apply SparseApply Scatter CountUpTo StridedSliceAssign ResourceApply "
    "ResourceSparseApply ResourceScatter ResourceCountUpTo ResourceStridedSliceAssign "
    "RngReadAndSkip RngSkip DestroyResourceOp";

bool changesVariable(StringRef op) {
  return op != "ScatterNd" && op != "ScatterNdNonAliasingAdd" &&
         any_of(split(kWritingOps, ' '), [&](StringRef start) { return op.starts_with(start); });
}

int64_t countNodes(const proto::FunctionDef &function) {
  const proto::OpDef &signature = function.signature();
  return int64_t{1} + function.node_def_size() + signature.input_arg_size() +
         signature.output_arg_size();
}

FunctionBody::FunctionBody(const proto::FunctionDef &function, const Definitions &definitions,
                           StringRef prefix)
    : function(function), definitions(definitions), prefix(prefix) {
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

std::vector<std::string> FunctionBody::effects() const {
  std::vector<std::string> controls;
  for (const auto &entry : function.control_ret())
    controls.push_back("^" + prefix + entry.value());
  // TensorFlow runs these even in a function that does not list them, as old ones do not.
  for (const proto::NodeDef &node : function.node_def())
    if (changesVariable(node.op()) || definitions.functions.contains(node.op()) ||
        is_contained({"Assert", "StatefulPartitionedCall", "If", "While"}, node.op()))
      controls.push_back("^" + prefix + node.name());
  return controls;
}

std::optional<std::vector<size_t>> FunctionBody::assertedArguments() const {
  std::vector<size_t> asserted;
  for (const proto::NodeDef &node : function.node_def()) {
    if (is_contained({"Const", "Identity", "NoOp"}, node.op()))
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

/// An op, an output of it that follows a list of outputs, and the attribute with that list's
/// length.
constexpr std::array<StringRef, 3> kOutputsAfterLists[] = {
    {"CudnnRNNParamsToCanonical", "biases", "num_params"},
    {"CudnnRNNParamsToCanonicalV2", "biases", "num_params_weights"},
    {"RaggedGather", "output_dense_values", "OUTPUT_RAGGED_RANK"},
};

const proto::OpDef *FunctionBody::signatureOf(const proto::NodeDef &node) const {
  const proto::FunctionDef *callee = definitions.functions.lookup(node.op());
  return callee ? &callee->signature() : definitions.ops.lookup(node.op());
}

bool FunctionBody::hasUnnumberedOutputs(const proto::NodeDef &node) const {
  if (signatureOf(node) || countOutputNames(node.op()) > 1)
    return false;
  return hasUnlistedOutputs(node.op()) || outputsRead.lookup(node.name()).size() > 1;
}

/// How many tensors an output stands for, since it may be a list.
static uint64_t countTensors(const proto::NodeDef &node, const proto::OpDef &signature,
                             const proto::OpDef::ArgDef &output) {
  bool isCounted = !output.number_attr().empty();
  StringRef key = isCounted ? output.number_attr() : output.type_list_attr();
  auto lengthOf = [&](const proto::AttrValue &value) -> uint64_t {
    return isCounted ? value.i() : value.list().type_size();
  };
  for (const proto::AttrEntry &entry : node.attr())
    if (entry.key() == key)
      return lengthOf(entry.value());
  for (const proto::OpDef::AttrDef &attr : signature.attr())
    if (attr.name() == key)
      return lengthOf(attr.default_value());
  return 1;
}

std::optional<uint64_t> FunctionBody::positionOf(const proto::NodeDef &node,
                                                 StringRef output) const {
  if (const proto::OpDef *signature = signatureOf(node)) {
    uint64_t position = 0;
    for (const proto::OpDef::ArgDef &result : signature->output_arg()) {
      if (result.name() == output)
        return position;
      position += countTensors(node, *signature, result);
    }
    return std::nullopt;
  }
  for (auto [op, name, length] : kOutputsAfterLists)
    for (const proto::AttrEntry &entry : node.attr())
      if (node.op() == op && output == name && entry.key() == length)
        return entry.value().i();
  return findOutput(node.op(), output);
}

std::string FunctionBody::translate(StringRef spelling) const {
  if (spelling.consume_front("^"))
    return "^" + prefix + spelling.str();
  auto [name, rest] = spelling.split(':');
  auto [output, digits] = rest.split(':');
  const proto::NodeDef *node = nodes.lookup(name);
  unsigned offset = 0;
  if (node && !digits.getAsInteger(10, offset))
    if (std::optional<uint64_t> first = positionOf(*node, output))
      return prefix + name.str() + ":" + utostr(*first + offset);
  // An argument, or else something that pruning will miss and report.
  return prefix + spelling.str();
}

} // namespace tfaot::importer
