#include "test/import/Harness.h"

namespace tfaot::test {
namespace {

/// A function from `a` to `r`. Its nodes are written as a graph's are.
std::string function(const std::string &name, std::string nodes, const std::string &result) {
  for (size_t at = 0; (at = nodes.find("node {", at)) != std::string::npos;)
    nodes.replace(at, 4, "node_def");
  return "function { signature { name: '" + name +
         "' input_arg { name: 'a' } output_arg { name: 'r' } } " + nodes +
         " ret { key: 'r' value: '" + result + "' } }";
}

std::string calling(const std::string &functions, const std::string &arguments = "x") {
  return placeholder("x") + node("y", "f0", arguments, attr("n", "i: 7")) + "library {" +
         functions + "}";
}

/// Each function calls the next twice.
std::string doublingChain(int length) {
  std::string functions = function("f" + std::to_string(length), "", "a");
  for (int level = 0; level < length; ++level) {
    std::string next = "f" + std::to_string(level + 1);
    functions += function("f" + std::to_string(level),
                          node("p", next, "a") + node("q", next, "p:r:0"), "q:r:0");
  }
  return functions;
}

TEST(Functions, CallsAreInlined) {
  expectImports({
      {"a direct call", calling(function("f0", node("n", "Neg", "a"), "n:y:0")), {}, "y>n = Neg("},
      {"an output's name gives its position",
       calling(function("f0", node("n", "TopKV2", "a"), "n:indices:0")),
       {},
       "Identity(y>n:1)"},
      {"an attribute comes from the call",
       calling(function("f0", node("n", "Op", "a", attr("k", "placeholder: 'n'")), "n:y:0")),
       {},
       "k = 7"},
      {"an assertion stays",
       calling(function("f0", node("n", "Assert", "a"), "a")),
       {},
       "Assert(y>a)"},
      {"calls in calls", calling(doublingChain(2)), {}, "y>q>p>a = "},
  });
}

/// A conditional `y` on `p`, whose branches apply Neg and Abs to `x`.
std::string conditional(const std::string &op, const std::string &attrs) {
  return placeholder("p") + placeholder("x") + node("y", op, "p x", attrs) + "library {" +
         function("neg",
                  node("n", "Neg", "a") + node("m", "Exp", "n:y:0", attr("T", "type: DT_FLOAT")),
                  "m:y:0") +
         function("abs", node("n", "Abs", "a"), "n:y:0") + "}";
}

TEST(Conditionals, BecomeRegions) {
  std::string choice = conditional("If", attr("Tcond", "type: DT_BOOL") +
                                             attr("then_branch", "func { name: 'neg' }") +
                                             attr("else_branch", "func { name: 'abs' }"));
  std::string cases =
      conditional("Case", attr("branches", "list { func { name: 'abs' } func { name: 'neg' } }"));
  std::string inner = "y>then_branch>";
  expectImports({
      {"If", choice, {}, "y = if(y>(selector)) {y>then_branch>(pivot) = "},
      {"its second region", choice, {}, "yield y>then_branch>(result 0)} {y>else_branch>(pivot)"},
      {"Case", cases, {}, "y = case(y>(selector)) {y>branch 0>(pivot) = "},
      {"an output inside",
       choice,
       {.outputs = {inner + "n"}},
       "yield y>then_branch>n} {undefined; yield y}; yield y as"},
      {"a part that needs no condition",
       choice,
       {.inputs = {{inner + "n"}}, .outputs = {inner + "m"}},
       "y>then_branch>n: float32; y>then_branch>m = Exp(y>then_branch>n) {T = 1 : i32} -> float32; "
       "yield"},
  });
}

TEST(Functions, BadCallsAreRefused) {
  expectRefusals({
      {"recursion", calling(function("f0", node("n", "f0", "a"), "n:r:0")), {}, "recursive"},
      {"exponential growth", calling(doublingChain(40)), {}, "called so often"},
      {"too many arguments", calling(function("f0", "", "a"), "x x"), {}, "which takes 1"},
      {"a result that is not there", calling(function("f0", "", "n:y:0")), {}, "graph lacks"},
      {"no such function",
       node("y", "PartitionedCall", "", attr("f", "func { name: 'g' }")),
       {},
       "calls 'g', which the file lacks"},
  });
}

} // namespace
} // namespace tfaot::test
