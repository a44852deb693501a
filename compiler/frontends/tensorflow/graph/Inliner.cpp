#include "compiler/frontends/tensorflow/graph/Inliner.h"

#include "compiler/frontends/Errors.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace tfaot::importer {

/// Keras nests a call for each level of layers, which makes about ten.
constexpr unsigned kMaxCallDepth = 100;
/// What inlining may add beyond one copy of each function, since calls can multiply exponentially.
constexpr int64_t kMaxRepeatedNodes = 1 << 18;
constexpr int64_t kMaxRepeatedBytes = 1 << 29;
/// Stands for a control edge where a port is expected. No node has this output.
constexpr unsigned kControlIndex = 1U << 31;

static const proto::NameAttrList &calleeOf(const NodeView &node, StringRef key) {
  const proto::AttrValue *value = node.attr(key);
  return value ? value->func() : proto::NameAttrList::default_instance();
}

Inliner::Inliner(FlatGraph &graph, proto::FunctionDefLibrary library)
    : graph(graph), library(std::move(library)),
      hasSwitches(any_of(graph.ids(), [&](NodeId id) { return graph[id].role == Role::Switch; })) {
  for (const proto::FunctionDef &function : this->library.function()) {
    functions[function.signature().name()] = &function;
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
    if (Expander expander = expanderFor(graph[port.node].op())) {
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

Inliner::Expander Inliner::expanderFor(StringRef op) const {
  if (hasTrait(op, Trait::Call) || functions.contains(op))
    return &Inliner::expandCall;
  if (hasTrait(op, Trait::If))
    return &Inliner::expandIf;
  if (hasTrait(op, Trait::Case))
    return &Inliner::expandCase;
  return hasTrait(op, Trait::While) ? &Inliner::expandWhile : nullptr;
}

Error Inliner::expand(NodeId id, Expander expander) {
  depths.resize(graph.size());
  Call call{graph.view(*graph[id].def), graph[id].name().str() + ">"};
  if (depths[id] >= kMaxCallDepth)
    return refuse("node {0} leads to a recursive function, or to calls more than {1} deep",
                  quote(call.node.name().split('>').first), kMaxCallDepth);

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
  graph.retireCall(id, expansion->done);
  return Error::success();
}

Expected<Inliner::Expansion> Inliner::expandCall(const Call &call) {
  if (!functions.contains(call.node.op()))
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
  FunctionBody passing(*ifTrue, graph, "");
  FunctionBody failing(*ifFalse, graph, "");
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
  Names arguments = ArrayRef(call.arguments).drop_front();
  if (isGuardedAssert(call))
    return copyFunction(calleeOf(call.node, "else_branch"),
                        {call.node, call.prefix, arguments, call.start});
  const proto::AttrValue *type = call.node.attr("Tcond");
  return expandBranches(call, type && type->type() == proto::DT_BOOL ? "Identity" : "ToBool",
                        {{"then_branch", calleeOf(call.node, "then_branch")},
                         {"else_branch", calleeOf(call.node, "else_branch")}});
}

Expected<Inliner::Expansion> Inliner::expandCase(const Call &call) {
  const proto::AttrValue *callees = call.node.attr("branches");
  if (call.arguments.empty() || !callees || callees->list().func().empty())
    return refuse("node {0} (Case) has no index or no branch", quote(call.node.name()));
  SmallVector<Branch> branches;
  for (auto [number, callee] : enumerate(callees->list().func()))
    branches.push_back({formatv("branch {0}", number), callee});
  return expandBranches(call, "Identity", branches);
}

Expected<Inliner::Expansion> Inliner::expandBranches(const Call &call, StringRef selectorOp,
                                                     ArrayRef<Branch> branches) {
  std::string selector =
      addNode(call.prefix + "(selector)", selectorOp, {call.arguments.front(), call.start});
  InlinedConditional conditional{call.node.name().str(), call.node.is(Trait::Case), lastNode()};
  // For each result, what each branch gives. One more result follows the branch's side effects.
  std::vector<Names> alternatives;
  for (const Branch &branch : branches) {
    std::string prefix = call.prefix + branch.name + ">";
    std::string pivot = addNode(prefix + "(pivot)", "Identity", selector);
    conditional.pivots.push_back(lastNode());
    Expected<Expansion> copy = copyFunction(
        branch.callee, {call.node, prefix, ArrayRef(call.arguments).drop_front(), "^" + pivot});
    if (!copy)
      return copy.takeError();
    copy->results.push_back(addNode(prefix + "(ran)", "Identity", {pivot, "^" + copy->done}));
    if (!alternatives.empty() && alternatives.size() != copy->results.size())
      return refuse("the branches of node {0} differ in their results", quote(call.node.name()));
    alternatives.resize(copy->results.size());
    for (auto [names, result] : zip_equal(alternatives, copy->results))
      names.push_back(result);
  }
  Names joins;
  for (auto [index, inputs] : enumerate(alternatives)) {
    inputs.push_back(selector);
    joins.push_back(addNode(formatv("{0}(merge {1})", call.prefix, index), "_Join", inputs));
    graph[lastNode()].role = Role::Join;
    conditional.joins.push_back(lastNode());
  }
  inlinedConditionals.push_back(std::move(conditional));
  return Expansion{ArrayRef(joins).drop_back(), joins.back()};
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
  FunctionBody body(*function, graph, "");
  auto varies = [&](size_t index) {
    return index == 0 || body.argumentReturned(static_cast<int>(index)) != index;
  };
  Call test{call.node, call.prefix + "cond>", {}, "^" + nameOf("merge", 0)};
  Call step{call.node, call.prefix + "body>", {}, "^" + nameOf("pivot", 0)};
  Expansion loop{{}, nameOf("exit", 0)};
  for (auto [i, argument] : enumerate(call.arguments)) {
    std::string enter = addNode(nameOf("enter", i), "Enter", {argument, call.start});
    addAttr(graph.mutableDef(lastNode()), "frame_name").set_s(call.node.def->name());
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
  return functions.lookup(callee.name());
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
  if (Error error = chargeBudget(*function))
    return error;

  FunctionBody body(*function, graph, call.prefix);
  for (auto [parameter, argument] : zip_equal(signature.input_arg(), call.arguments))
    addNode(call.prefix + parameter.name(), "Identity", {argument, call.start});
  for (const proto::NodeDef &node : function->node_def()) {
    proto::NodeDef copy = body.copy(node, callee);
    // The others wait through their inputs. A call may use only some of those.
    if (copy.input().empty() || copy.input(0).starts_with('^') || expanderFor(copy.op()))
      copy.add_input(call.start);
    graph.add(std::move(copy));
  }

  Names effects = body.effects(functions);
  effects.push_back(call.start);
  Expansion expansion{{}, addNode(call.prefix + "(done)", "NoOp", effects)};
  for (int index : seq(signature.output_arg_size()))
    expansion.results.push_back(addNode(formatv("{0}(result {1})", call.prefix, index), "Identity",
                                        {body.result(index), "^" + expansion.done}));
  return expansion;
}

Error Inliner::chargeBudget(const proto::FunctionDef &function) {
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
