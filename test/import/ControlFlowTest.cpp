#include "test/import/Harness.h"

namespace tfaot::test {
namespace {

std::string enter(const std::string &name, const std::string &inputs, const std::string &frame) {
  return node(name, "Enter", inputs, attr("frame_name", "s: '" + frame + "'"));
}

/// A variable of the loop `frame`, whose predicate is `frame/test`. The condition reads it as
/// `name`, the body as `name/switch:1`, and what follows as `name/exit`.
std::string variable(const std::string &frame, const std::string &name, const std::string &init,
                     const std::string &next) {
  return enter(name + "/enter", init, frame) +
         node(name, "Merge", name + "/enter " + name + "/next") +
         node(name + "/switch", "Switch", name + " " + frame + "/cond") +
         node(name + "/next", "NextIteration", next) +
         node(name + "/exit", "Exit", name + "/switch");
}

std::string condition(const std::string &frame, const std::string &inputs) {
  return node(frame + "/test", "Test", inputs) + node(frame + "/cond", "LoopCond", frame + "/test");
}

/// The loop `L` over `i`, whose next value is a node `step` that the caller adds.
std::string counter(const std::string &init = "x") {
  return placeholder("x") + variable("L", "i", init, "step") + condition("L", "i");
}

ImportOptions fetch(const std::string &name) { return {.outputs = {name}}; }

TEST(Loops, BecomeRegions) {
  std::string step = node("step", "Step", "i/switch:1");
  expectImports({
      {"one variable", counter() + step, fetch("i/exit"),
       "L = while(x) {L/test = Test(i); yield L/test} do {step = Step(i); yield step}; yield L as"},
      {"an invariant",
       counter() + node("w", "W") + enter("w/enter", "w", "L") +
           node("step", "Step", "i/switch:1 w/enter"),
       fetch("i/exit"),
       "w = W(); L = while(x) {L/test = Test(i); yield L/test} do {step = Step(i, w);"},
      {"a constant on the pivot",
       counter() + node("pivot", "Identity", "i/switch:1") + node("one", "Const", "^pivot") +
           node("step", "Add", "pivot one"),
       fetch("i/exit"), "do {pivot = Identity(i); one = Const(); step = Add(pivot, one);"},
      {"a variable that nothing needs", counter() + step + variable("L", "j", "x", "j/switch:1"),
       fetch("i/exit"), "while(x) {"},
      {"a variable that only the body needs",
       counter() + variable("L", "j", "x", "j/switch:1") + node("step", "Step", "j/switch:1"),
       fetch("i/exit"), "do {step = Step(j); yield step, j}"},
      {"an effect",
       counter() + node("check", "Check", "i/switch:1") + node("step", "Step", "i/switch:1 ^check"),
       fetch("i/exit"), "do {check = Check(i); step = Step(i);"},
      {"a node that both regions need", counter() + node("step", "Step", "i/switch:1 L/test"),
       fetch("i/exit"), "do {L/test = Test(i); step = Step(i, L/test);"},
      {"control edges in and out",
       counter("x ^before") + step + node("before", "Check") + node("y", "Op", "^i/exit"),
       fetch("y"),
       "before = Check(); L = while(x) {L/test = Test(i); yield L/test} do {step = Step(i); "
       "yield step}; y = Op();"},
      {"nesting",
       counter() + variable("M", "j", "i/switch:1", "inner") + condition("M", "j") +
           node("inner", "Step", "j/switch:1") + node("step", "Step", "j/exit"),
       fetch("i/exit"),
       "do {M = while(i) {M/test = Test(j); yield M/test} do {inner = Step(j); yield inner}; "
       "step = Step(M); yield step}"},
  });
}

TEST(Loops, MalformedOnesAreRefused) {
  std::string step = node("step", "Step", "i/switch:1");
  expectRefusals({
      {"an output inside", counter() + step, fetch("step"), "'step' is inside a while loop"},
      {"no Enter", counter() + node("step", "Add", "i/switch:1 x"), fetch("i/exit"),
       "not in the same while loop"},
      {"a stray Exit", placeholder("x") + node("y", "Exit", "x"), fetch("y"), "follows no Enter"},
      {"an Exit of the body", counter() + step + node("y", "Exit", "step"), fetch("y"),
       "does not read the Switch"},
      {"the final value inside", counter() + node("step", "Step", "i/switch"), fetch("i/exit"),
       "without an Exit"},
      {"a back edge without a Merge",
       counter() + node("early", "NextIteration", "i/switch:1") + node("step", "Step", "early"),
       fetch("i/exit"), "without a Merge"},
      {"a loop that enters its own result",
       counter() + enter("again", "i/exit", "L") + node("step", "Step", "again"), fetch("i/exit"),
       "depends on itself"},
  });
}

TEST(Guards, StandForControlEdgesFromBranches) {
  std::string branch =
      placeholder("p") + node("s", "Switch", "p p") + node("pivot", "Identity", "s:1");
  expectImports({
      {"a pivot", branch + node("y", "Const", "^pivot"), fetch("y"), "y = Const() if pivot;"},
      {"through nodes with no result",
       branch + node("check", "Check", "s") + node("group", "NoOp", "^check ^pivot") +
           node("y", "Const", "^group"),
       fetch("y"), "y = Const() if s, pivot;"},
      {"a Switch itself is live", branch + node("y", "Const", "^s"), fetch("y"), "y = Const();"},
      {"a Merge ignores them", branch + node("y", "Merge", "s s:1 ^pivot"), fetch("y"),
       "y = Merge(s, s:1);"},
      {"a loop in a branch",
       branch + counter("x ^pivot") + node("step", "Step", "i/switch:1 ^i") +
           node("y", "Const", "^i/exit"),
       fetch("y"),
       "i/enter = Identity(x) if pivot; L = while(i/enter) {L/test = Test(i); yield L/test} do "
       "{step = Step(i); yield step}; y = Const() if L;"},
  });
}

} // namespace
} // namespace tfaot::test
