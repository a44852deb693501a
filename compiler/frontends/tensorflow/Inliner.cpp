#include "compiler/frontends/tensorflow/Inliner.h"

#include "compiler/frontends/tensorflow/Errors.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace tfaot::importer {

/// Keras nests a call for each level of layers, which makes about ten.
constexpr unsigned kDeepestCall = 100;
/// What inlining may add beyond one copy of each function, since calls can multiply exponentially.
constexpr int64_t kMaxRepeatedNodes = 1 << 18;
constexpr int64_t kMaxRepeatedBytes = 1 << 29;
/// Stands for a control edge where a port is expected. No node has this output.
constexpr unsigned kControlIndex = 1U << 31;

static const proto::NameAttrList &calleeOf(const Node &node, StringRef key) {
  const proto::AttrValue *value = node.attr(key);
  return value ? value->func() : proto::NameAttrList::default_instance();
}

Inliner::Inliner(FlatGraph &graph, proto::FunctionDefLibrary library, const proto::OpList &ops)
    : graph(graph), library(std::move(library)),
      hasSwitches(any_of(graph.ids(), [&](NodeId id) { return graph[id].role == Role::Switch; })) {
  for (const proto::OpDef &op : ops.op())
    definitions.ops[op.name()] = &op;
  for (const proto::FunctionDef &function : this->library.function()) {
    definitions.functions[function.signature().name()] = &function;
    repeatedNodes -= countNodes(function);
    repeatedBytes -= static_cast<int64_t>(function.ByteSizeLong());
    hasSwitches |=
        any_of(function.node_def(), [](const auto &node) { return node.op() == "Switch"; });
  }
}

Expected<std::vector<NodeId>> Inliner::inlineFrom(ArrayRef<Port> roots) {
  std::vector<NodeId> reached;
  DenseSet<NodeId> seen;
  SmallVector<Port> pending(roots);
  while (!pending.empty()) {
    Port port = graph.afterCuts(pending.pop_back_val());
    if (!seen.insert(port.node).second)
      continue;
    reached.push_back(port.node);
    if (Expander expander = expanderFor(graph[port.node])) {
      if (Error error = expand(port.node, expander))
        return error;
      pending.push_back(port);
    }
    for (StringRef spelling : graph[port.node].def->input()) {
      std::optional<Port> input = graph.find(spelling);
      if (input && !spelling.starts_with("^"))
        pending.push_back(*input);
      else if (input && !graph.isCut(input->node))
        pending.push_back({input->node, kControlIndex});
    }
  }
  return reached;
}

Inliner::Expander Inliner::expanderFor(const Node &node) const {
  StringRef op = node.op();
  if (op == "PartitionedCall" || op == "StatefulPartitionedCall" ||
      definitions.functions.contains(op))
    return &Inliner::expandCall;
  op.consume_front("Stateless");
  if (op == "If")
    return &Inliner::expandIf;
  if (op == "Case")
    return &Inliner::expandCase;
  return op == "While" ? &Inliner::expandWhile : nullptr;
}

Error Inliner::expand(NodeId id, Expander expander) {
  depths.resize(graph.size());
  Call call{graph[id], graph[id].name().str() + ">"};
  if (depths[id] >= kDeepestCall)
    return refuse("node {0} leads to a recursive function, or to calls more than {1} deep",
                  quote(call.node.name().split('>').first), kDeepestCall);

  Names waits;
  for (const std::string &input : call.node.def->input())
    (input.starts_with('^') ? waits : call.arguments).push_back(input);
  // Only in TensorFlow 1's control flow do arguments say where a call is. Elsewhere, waiting for
  // them would keep those that are not needed.
  if (hasSwitches)
    for (const std::string &argument : call.arguments)
      waits.push_back(
          "^" + addNode(formatv("{0}(wait {1})", call.prefix, waits.size()), "Identity", argument));
  call.start = "^" + addNode(call.prefix + "(start)", "NoOp", waits);

  Expected<Expansion> expansion = (this->*expander)(call);
  if (!expansion)
    return expansion.takeError();
  for (auto [index, name] : enumerate(expansion->results))
    if (std::optional<Port> source = graph.find(name))
      graph.forward({id, static_cast<unsigned>(index)}, source->node);
  depths.resize(graph.size(), depths[id] + 1);

  proto::NodeDef &def = *call.node.def;
  def.set_op("NoOp");
  def.clear_attr();
  def.clear_input();
  def.add_input("^" + expansion->done);
  return Error::success();
}

Expected<Inliner::Expansion> Inliner::expandCall(const Call &call) {
  if (!definitions.functions.contains(call.node.op()))
    return copyFunction(calleeOf(call.node, "f"), call);
  proto::NameAttrList callee;
  callee.set_name(call.node.def->op());
  *callee.mutable_attr() = call.node.def->attr();
  return copyFunction(callee, call);
}

bool Inliner::isGuardedAssert(const Call &call) const {
  const proto::FunctionDef *ifTrue = find(calleeOf(call.node, "then_branch"));
  const proto::FunctionDef *ifFalse = find(calleeOf(call.node, "else_branch"));
  if (!ifTrue || !ifFalse ||
      ifTrue->signature().output_arg_size() != ifFalse->signature().output_arg_size())
    return false;
  FunctionBody passing(*ifTrue, definitions, "");
  FunctionBody failing(*ifFalse, definitions, "");
  auto isCondition = [&](size_t argument) {
    return argument + 1 < call.arguments.size() &&
           call.arguments[argument + 1] == call.arguments[0];
  };
  auto isSameInBoth = [&](int result) {
    std::optional<size_t> argument = passing.argumentReturned(result);
    return argument && argument == failing.argumentReturned(result);
  };
  std::optional<std::vector<size_t>> asserted = failing.assertedArguments();
  return asserted && all_of(*asserted, isCondition) &&
         passing.assertedArguments() == std::vector<size_t>() &&
         all_of(seq(ifTrue->signature().output_arg_size()), isSameInBoth);
}

Expected<Inliner::Expansion> Inliner::expandIf(const Call &call) {
  if (call.arguments.empty())
    return refuse("node {0} (If) has no condition", quote(call.node.name()));
  const std::string &condition = call.arguments.front();
  Names arguments = ArrayRef(call.arguments).drop_front();
  if (isGuardedAssert(call))
    return copyFunction(calleeOf(call.node, "else_branch"),
                        {call.node, call.prefix, arguments, call.start});
  // A condition of another type has a truth of its own, which Switch does not know.
  const proto::AttrValue *type = call.node.attr("Tcond");
  std::string truth = type && type->type() == proto::DT_BOOL
                          ? condition
                          : addNode(call.prefix + "(truth)", "ToBool", {condition, call.start});
  std::string gate = addNode(call.prefix + "(if)", "Switch", {truth, truth, call.start});
  return expandArms(call, {{"else_branch", calleeOf(call.node, "else_branch"), gate + ":0"},
                           {"then_branch", calleeOf(call.node, "then_branch"), gate + ":1"}});
}

/// A chain of Switches, each on whether the index is that of one branch. The last takes the rest.
Expected<Inliner::Expansion> Inliner::expandCase(const Call &call) {
  const proto::AttrValue *branches = call.node.attr("branches");
  if (call.arguments.empty() || !branches || branches->list().func().empty())
    return refuse("node {0} (Case) has no index or no branch", quote(call.node.name()));
  std::string index = addNode(call.prefix + "(index)", "Identity", {call.arguments[0], call.start});
  SmallVector<Arm> arms;
  for (auto [number, callee] : enumerate(branches->list().func())) {
    arms.push_back({formatv("branch {0}", number), callee, index});
    if (std::cmp_equal(number + 1, branches->list().func_size()))
      break;
    std::string prefix = call.prefix + arms.back().name + ">";
    std::string own = addNode(prefix + "(number)", "Const", call.start);
    proto::NodeDef &constant = *graph[graph.size() - 1].def;
    addAttr(constant, "dtype").set_type(proto::DT_INT32);
    proto::TensorProto &value = *addAttr(constant, "value").mutable_tensor();
    value.set_dtype(proto::DT_INT32);
    value.add_int_val(static_cast<int32_t>(number));
    std::string isOwn = addNode(prefix + "(is)", "Equal", {index, own});
    std::string gate = addNode(prefix + "(if)", "Switch", {index, isOwn});
    arms.back().gate = gate + ":1";
    index = gate + ":0";
  }
  return expandArms(call, arms);
}

Expected<Inliner::Expansion> Inliner::expandArms(const Call &call, ArrayRef<Arm> arms) {
  // For each result, what each arm gives. The last is alive if the arm ran.
  std::vector<Names> alternatives;
  for (const Arm &arm : arms) {
    std::string prefix = call.prefix + arm.name + ">";
    std::string pivot = addNode(prefix + "(pivot)", "Identity", arm.gate);
    Expected<Expansion> copy = copyFunction(
        arm.callee, {call.node, prefix, ArrayRef(call.arguments).drop_front(), "^" + pivot});
    if (!copy)
      return copy.takeError();
    copy->results.push_back(addNode(prefix + "(ran)", "Identity", {pivot, "^" + copy->done}));
    if (!alternatives.empty() && alternatives.size() != copy->results.size())
      return refuse("the branches of node {0} differ in their results", quote(call.node.name()));
    alternatives.resize(copy->results.size());
    for (auto [names, result] : zip_equal(alternatives, copy->results))
      names.push_back(result);
  }
  Names merges;
  for (auto [index, names] : enumerate(alternatives))
    merges.push_back(addNode(formatv("{0}(merge {1})", call.prefix, index), "Merge", names));
  return Expansion{ArrayRef(merges).drop_back(), merges.back()};
}

Expected<Inliner::Expansion> Inliner::expandWhile(const Call &call) {
  const proto::FunctionDef *function = find(calleeOf(call.node, "body"));
  size_t count = call.arguments.size();
  if (!function || count == 0 || std::cmp_not_equal(function->signature().output_arg_size(), count))
    return refuse("node {0} (While) has no body that fits it", quote(call.node.name()));
  auto nameOf = [&](StringRef part, size_t index) -> std::string {
    return formatv("{0}({1} {2})", call.prefix, part, index);
  };

  // What the body hands on unchanged is no variable of the loop, and so stays a constant if it is
  // one. The first is a variable in any case, to anchor the frame.
  FunctionBody body(*function, definitions, "");
  auto varies = [&](size_t index) {
    return index == 0 || body.argumentReturned(static_cast<int>(index)) != index;
  };
  Call test{call.node, call.prefix + "cond>", {}, "^" + nameOf("merge", 0)};
  Call step{call.node, call.prefix + "body>", {}, "^" + nameOf("pivot", 0)};
  Expansion loop{{}, nameOf("exit", 0)};
  for (auto [i, argument] : enumerate(call.arguments)) {
    std::string enter = addNode(nameOf("enter", i), "Enter", {argument, call.start});
    addAttr(*graph[graph.size() - 1].def, "frame_name").set_s(call.node.def->name());
    if (!varies(i)) {
      test.arguments.push_back(enter);
      step.arguments.push_back(enter);
      loop.results.push_back(addNode(nameOf("exit", i), "Identity", {argument, "^" + loop.done}));
      continue;
    }
    std::string merge = addNode(nameOf("merge", i), "Merge", {enter, nameOf("next", i)});
    std::string gate = addNode(nameOf("switch", i), "Switch", {merge, nameOf("test", 0)});
    test.arguments.push_back(merge);
    step.arguments.push_back(gate + ":1");
    loop.results.push_back(addNode(nameOf("exit", i), "Exit", gate));
  }
  addNode(nameOf("pivot", 0), "Identity", step.arguments.front());

  Expected<Expansion> tested = copyFunction(calleeOf(call.node, "cond"), test);
  if (!tested)
    return tested.takeError();
  addNode(nameOf("test", 0), "LoopCond", tested->results);
  Expected<Expansion> stepped = copyFunction(calleeOf(call.node, "body"), step);
  if (!stepped)
    return stepped.takeError();
  for (auto [i, result] : enumerate(stepped->results))
    if (varies(i))
      addNode(nameOf("next", i), "NextIteration", result);
  return loop;
}

const proto::FunctionDef *Inliner::find(const proto::NameAttrList &callee) const {
  return definitions.functions.lookup(callee.name());
}

Expected<Inliner::Expansion> Inliner::copyFunction(const proto::NameAttrList &callee,
                                                   const Call &call) {
  const proto::FunctionDef *function = find(callee);
  if (!function)
    return refuse("node {0} calls {1}, which the file lacks; export the model again",
                  quote(call.node.name()), quote(callee.name()));
  const proto::OpDef &signature = function->signature();
  if (signature.input_arg_size() != std::ssize(call.arguments))
    return refuse("node {0} gives {1} arguments to {2}, which takes {3}", quote(call.node.name()),
                  call.arguments.size(), quote(callee.name()), signature.input_arg_size());
  if (Error error = spend(*function))
    return error;

  FunctionBody body(*function, definitions, call.prefix);
  for (auto [parameter, argument] : zip_equal(signature.input_arg(), call.arguments))
    addNode(call.prefix + parameter.name(), "Identity", {argument, call.start});
  for (const proto::NodeDef &node : function->node_def()) {
    proto::NodeDef copy = body.copy(node, callee);
    // The others wait through their inputs. A call may use only some of those.
    if (copy.input().empty() || copy.input(0).starts_with('^') || expanderFor({&copy}))
      copy.add_input(call.start);
    graph.add(std::move(copy));
  }

  Names effects = body.effects();
  effects.push_back(call.start);
  Expansion expansion{{}, addNode(call.prefix + "(done)", "NoOp", effects)};
  for (int index : seq(signature.output_arg_size()))
    expansion.results.push_back(addNode(formatv("{0}(result {1})", call.prefix, index), "Identity",
                                        {body.result(index), "^" + expansion.done}));
  return expansion;
}

Error Inliner::spend(const proto::FunctionDef &function) {
  repeatedNodes += countNodes(function);
  repeatedBytes += static_cast<int64_t>(function.ByteSizeLong());
  if (repeatedNodes <= kMaxRepeatedNodes && repeatedBytes <= kMaxRepeatedBytes)
    return Error::success();
  return refuse("functions such as {0} are called so often that their copies exceed {1} nodes or "
                "{2} bytes; use a loop for the repetition",
                quote(function.signature().name()), kMaxRepeatedNodes, kMaxRepeatedBytes);
}

std::string Inliner::addNode(std::string name, StringRef op, ArrayRef<std::string> inputs) {
  proto::NodeDef def;
  def.set_name(name);
  def.set_op(op.str());
  def.mutable_input()->Add(inputs.begin(), inputs.end());
  graph.add(std::move(def));
  return name;
}

} // namespace tfaot::importer
