#include "test/import/Harness.h"

namespace tfaot::test {
namespace {

using Dims = std::vector<int64_t>;

ImportOptions feed(const std::string &name, std::optional<Dims> shape = std::nullopt) {
  return {.inputs = {{name, std::move(shape)}}, .outputs = {"y"}};
}

std::string batchOfThree() {
  return placeholder("x", "dim { size: -1 } dim { size: 3 }") + node("y", "Relu", "x");
}

/// A node `a` of the op `op`, and a reader of one of its outputs.
std::string producer(llvm::StringRef op, llvm::StringRef attrs, llvm::StringRef read = "a") {
  return node("a", op, "missing", attrs) + node("y", "Op", read);
}

TEST(Inputs, TypeComesFromProducerOrConsumer) {
  std::string half = attr("T", "type: DT_HALF");
  expectImports({
      {"T", producer("Relu", half), feed("a"), "a: float16; y = Op(a)"},
      {"spelling is kept", producer("Relu", half), feed("a:0"), "a:0: float16;"},
      {"comparison", producer("Less", half), feed("a"), "a: bool;"},
      {"default left out", producer("Shape", half), feed("a"), "a: int32;"},
      {"DstT", producer("Cast", attr("DstT", "type: DT_UINT8")), feed("a"), "a: uint8;"},
      {"reference", producer("Variable", attr("dtype", "type: DT_INT64_REF")), feed("a"), "int64"},
      {"second output", producer("TopKV2", half, "a:1"), feed("a:1"), "a:1: int32;"},
      {"list",
       producer("IteratorGetNext",
                attr("output_types", "list { type: [DT_FLOAT, DT_INT64] }") +
                    attr("output_shapes", "list { shape {} shape { dim { size: 4 } } }"),
                "a:1"),
       feed("a:1"), "a:1: int64[4];"},
      {"consumer", node("a", "Custom") + node("y", "Relu", "a", half), feed("a"), "a: float16;"},
      {"a consumer's second input",
       node("a", "Custom") + placeholder("b") + node("y", "Reshape", "b a", half), feed("a"),
       "a: int32;"},
      {"an unsupported op", producer("StringSplitV2", "", "a:2"), feed("a:2"), "a:2: int64;"},
      {"an output after a list",
       producer("RaggedGather",
                attr("OUTPUT_RAGGED_RANK", "i: 2") + attr("Tvalues", "type: DT_HALF"), "a:2"),
       feed("a:2"), "a:2: float16;"},
      {"a custom op that the file defines",
       "meta_info_def { stripped_op_list { op { name: 'Custom' output_arg { type: DT_INT8 } } } } "
       "graph_def {" +
           producer("Custom", "") + "}",
       feed("a"), "a: int8;"},
  });
  expectRefusals({
      {"custom ops on both sides", producer("Custom", half), feed("a"), "does not give the type"},
      {"an output that the op lacks", producer("TopKV2", half), feed("a:2"), "has no output 2"},
  });
}

TEST(Inputs, ShapesMerge) {
  std::string scalar = placeholder("x", "") + node("y", "Relu", "x");
  std::string constant = producer(
      "Const", attr("dtype", "type: DT_FLOAT") +
                   attr("value", "tensor { dtype: DT_FLOAT tensor_shape { dim { size: 5 } } }"));
  std::string noted = attr("T", "type: DT_FLOAT") +
                      attr("_output_shapes", "list { shape { dim { size: 9 } dim { size: 9 } } }");
  expectImports({
      {"the model's", batchOfThree(), {}, "x: float32[-1, 3];"},
      {"both", batchOfThree(), feed("x", Dims{8, -1}), "x: float32[8, 3];"},
      {"old empty shape", scalar, {}, "x: float32;"},
      {"new empty shape", scalar + "versions { producer: 22 }", {}, "x: float32[];"},
      {"a Const's", constant, feed("a"), "a: float32[5];"},
      {"a Const's gives way", constant, feed("a", Dims{2, 2}), "a: float32[2, 2];"},
      {"noted dimensions", producer("Relu", noted), feed("a"), "a: float32[-1, -1];"},
  });
  expectRefusals({
      {"rank", batchOfThree(), feed("x", Dims{3}), "shape 3, but the model has ?x3"},
      {"dimension", batchOfThree(), feed("x", Dims{1, 4}), "shape 1x4, but the model has ?x3"},
  });
}

TEST(Inputs, NamedOnesComeFirstAndStay) {
  std::string sum = placeholder("a") + placeholder("b") + placeholder("c") + placeholder("unused") +
                    node("y", "AddN", "c b a");
  std::string fallback = node("d", "Op") +
                         node("x", "PlaceholderWithDefault", "d", attr("dtype", "type: DT_BOOL")) +
                         node("y", "Op", "x");
  expectImports({
      {"order", sum, feed("b"), "b: float32; a: float32; c: float32; y ="},
      {"not needed", sum, feed("unused"), "unused: float32; a: float32;"},
      {"default taken", fallback, {}, "x = Identity(d)"},
      {"default overridden", fallback, feed("x"), "x: bool; y = Op(x);"},
      {"an input as output", sum, {.inputs = {{"a"}}, .outputs = {"a:0"}}, "yield a as a:0."},
  });
}

Case pin(const std::string &type, const std::string &value, const std::string &expected) {
  return {type + " " + value,
          producer("Placeholder", attr("dtype", "type: " + type)),
          {.pins = {{"a", value}}},
          expected};
}

TEST(Pins, BecomeConstantsWithinRange) {
  expectImports({
      pin("DT_BOOL", "True", "a = Const() {dtype = 10 : i32, value = dense<1> : tensor<i8>}"),
      pin("DT_BOOL", "false", "dense<0> : tensor<i8>"),
      pin("DT_INT8", "-128", "dense<-128> : tensor<i8>"),
      pin("DT_INT64", "5000000000", "dense<5000000000> : tensor<i64>"),
      pin("DT_UINT32", "7", "dense<7> : tensor<i32>"),
      pin("DT_FLOAT", "1", "dense<1.000000e+00> : tensor<f32>"),
      pin("DT_HALF", "-0.5", "dense<-5.000000e-01> : tensor<f16>"),
      pin("DT_DOUBLE", "1e300", "e+300> : tensor<f64>"),
  });
  expectRefusals({
      pin("DT_BOOL", "2", "true or false"),
      pin("DT_INT8", "128", "from -128 to 127"),
      pin("DT_UINT8", "-1", "from 0 to 255"),
      pin("DT_INT32", "1.5", "an integer"),
      pin("DT_FLOAT", "1e39", "range"),
      pin("DT_FLOAT", "", "a number"),
      pin("DT_STRING", "a", "only bools and real numbers"),
      {"dynamic shape", batchOfThree(), {.pins = {{"x", "1"}}}, "?x3 is dynamic"},
      {"fed too", batchOfThree(), {.inputs = {{"x"}}, .pins = {{"x:0", "1"}}}, "more than once"},
  });
}

TEST(Outputs, DefaultToTheUsefulSinks) {
  auto with = [](const std::string &proves, const std::string &extra) {
    return Case{proves, batchOfThree() + extra, {}, "yield y as y."};
  };
  expectImports({
      with("saver", node("save/SaveV2", "SaveV2", "x") + node("save_1/done", "Identity", "x")),
      with("summary", node("s", "HistogramSummary", "y")),
      with("training",
           node("gradients/g", "ReluGrad", "y") + node("u", "ApplyAdam", "gradients/g")),
      with("assertion", node("ok", "All", "x") + node("check", "Assert", "ok")),
      with("leftovers", node("w", "Const") + node("w/read", "Identity", "w") + placeholder("z")),
      with("pivot", node("s", "Switch", "x x") + node("switch_t", "Identity", "s:1")),
      {"several", batchOfThree() + node("z", "Neg", "x"), {}, "yield y, z as y, z."},
      {"no input", node("a", "Const") + node("b", "Const") + node("y", "Neg", "a"), {}, "as y."},
  });
  expectRefusals({{"none", node("init", "NoOp"), {}, "--output"}});
}

TEST(Names, UnknownOnesListLikelyOnes) {
  std::string net = placeholder("image") + node("net/logits", "Relu", "image");
  expectRefusals({
      {"typo", net, feed("imgae:0"), "similar names are 'image'"},
      {"part", net, {.outputs = {"Logits"}}, "similar names are 'net/logits'"},
      {"input", net, feed("qqq"), "no tensor 'qqq'; its placeholders are 'image'"},
      {"output", net, {.outputs = {"qqq"}}, "no tensor 'qqq'; its likely outputs are 'net/logits'"},
      {"port", net, feed("image:1"), "has no output 1"},
  });
}

} // namespace
} // namespace tfaot::test
