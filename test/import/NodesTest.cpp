#include "test/import/Harness.h"

#include "llvm/ADT/StringExtras.h"

namespace tfaot::test {
namespace {

TEST(Pruning, KeepsWhatOutputsNeedInOrder) {
  ImportOptions y = {.outputs = {"y"}};
  expectImports({
      {"depth first",
       node("y", "Add", "a2 b2") + node("b1", "OpB") + node("a1", "OpA") + node("b2", "OpB", "b1") +
           node("a2", "OpA", "a1"),
       y, "a1 = OpA(); a2 = OpA(a1); b1 = OpB(); b2 = OpB(b1); y = Add(a2, b2);"},
      {"control edge", node("y", "Op", "^check") + node("check", "Check"), y,
       "check = Check(); y = Op();"},
      {"damage out of reach",
       node("y", "Op") + node("a", "Op", "a gone") + node("a", "Op") +
           node("c", "Const", "", attr("dtype", "type: DT_INT4")),
       y, "y = Op(); yield y as y."},
      {"port", node("y", "Op", "s:2") + node("s", "Split"), y, "y = Op(s:2);"},
  });
  expectRefusals({
      {"cycle", node("y", "Op", "a") + node("a", "Op", "^y"), y, "'y' depends on itself"},
      {"duplicate", node("y", "Op", "a") + node("a", "OpA") + node("a", "OpB"), y, "are named 'a'"},
      {"missing", node("y", "Op", "gone"), y, "'y' reads 'gone'"},
      {"absurd port", node("y", "Op", "a:99999999999999999999") + node("a", "OpA"), y, "no output"},
      {"short Switch", node("y", "Switch"), y, "has 0 inputs, but takes 2"},
  });
}

TEST(Pruning, DeepChainsDoNotOverflowTheStack) {
  constexpr int kLength = 100000;
  std::string chain = placeholder("0");
  for (int i = 1; i <= kLength; ++i)
    chain += node(llvm::itostr(i), "Neg", llvm::itostr(i - 1));
  EXPECT_TRUE(importBytes(chain).ends_with("100000 = Neg(99999); yield 100000 as 100000."));
}

Case attribute(const std::string &value, const std::string &expected) {
  return {value, node("y", "Op", "", attr("_class", "i: 1") + attr("a", value)), {}, expected};
}

TEST(Attributes, KeepTheirValues) {
  expectImports({
      attribute("i: 0", "Op() {a = 0 : i64};"),
      attribute("f: 0.5", "{a = 5.000000e-01 : f32}"),
      attribute("b: false", "{a = false}"),
      attribute(R"(s: '\377')", R"({a = "\FF"})"),
      attribute("type: DT_INT32_REF", "{a = 3 : i32}"),
      attribute("shape { dim { size: -1 } dim { size: 2 } }", "{a = array<i64: -1, 2>}"),
      attribute("shape { unknown_rank: true }", "{a}"),
      attribute("func { name: 'f' }", R"({a = "f"})"),
      attribute("list { i: [1, 2] }", "{a = [1, 2]}"),
      attribute("list {}", "{a = []}"),
  });
  expectRefusals({attribute("type: DT_INT4", "'a' of node 'y' (Op): the element type DT_INT4")});
}

TEST(Schema, GivesDefaultsAndResultTypes) {
  std::string half = attr("T", "type: DT_HALF");
  auto reading = [](const std::string &attrs) {
    return node("a", "Unique", "", attrs) + node("y", "Op", "a:1");
  };
  expectImports({
      {"a default",
       reading(half),
       {},
       "Unique() {T = 19 : i32, out_idx = 3 : i32} -> float16, int32;"},
      {"the file's value",
       reading(half + attr("out_idx", "type: DT_INT64")),
       {},
       "out_idx = 9 : i32} -> float16, int64;"},
      {"a type that is left out", reading(""), {}, "Unique() {out_idx = 3 : i32};"},
  });
}

Case tensor(const std::string &type, const std::vector<int64_t> &dims, const std::string &values,
            const std::string &expected) {
  std::string shape;
  for (int64_t size : dims)
    shape += "dim { size: " + llvm::itostr(size) + " } ";
  return attribute("tensor { dtype: " + type + " tensor_shape {" + shape + "} " + values + " }",
                   expected);
}

TEST(Constants, DecodeAsInTensorFlow) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  expectImports({
      tensor("DT_INT32", {4}, "int_val: [1, 2]", "dense<[1, 2, 2, 2]> : tensor<4xi32>"),
      tensor("DT_INT32", {2}, "int_val: [1, 2, 3]", "dense<[1, 2]>"),
      tensor("DT_INT32", {2, 2}, "", "dense<0> : tensor<2x2xi32>"),
      tensor("DT_INT32", {0, 2}, "", "dense<> : tensor<0x2xi32>"),
      tensor("DT_INT32", {kHuge}, "int_val: 7", "dense<7> : tensor<1099511627776xi32>"),
      tensor("DT_INT32", {100}, "int_val: [1, 2]", "dense_resource<weights"),
      tensor("DT_INT8", {2}, "int_val: [-3, 4]", "dense<[-3, 4]> : tensor<2xi8>"),
      tensor("DT_INT16", {2}, R"(tensor_content: '\1\0\0\1')", "dense<[1, 256]>"),
      tensor("DT_INT64", {}, "int64_val: -5000000000", "dense<-5000000000> : tensor<i64>"),
      tensor("DT_UINT32", {2}, "uint32_val: [1, 2]", "dense<[1, 2]> : tensor<2xi32>"),
      tensor("DT_UINT64", {2}, "uint64_val: [1, 2]", "dense<[1, 2]> : tensor<2xi64>"),
      tensor("DT_BOOL", {2}, "bool_val: [false, true]", "dense<[0, 1]> : tensor<2xi8>"),
      tensor("DT_BOOL", {2}, R"(tensor_content: '\7\0')", "dense<[1, 0]>"),
      tensor("DT_HALF", {}, "half_val: 15360", "dense<1.000000e+00> : tensor<f16>"),
      tensor("DT_BFLOAT16", {}, "half_val: 16256", "dense<1.000000e+00> : tensor<bf16>"),
      tensor("DT_FLOAT", {2}, "float_val: [0, -0.0]", "[0.000000e+00, -0.000000e+00]"),
      tensor("DT_DOUBLE", {}, "double_val: 2", "dense<2.000000e+00> : tensor<f64>"),
      tensor("DT_COMPLEX64", {2}, "scomplex_val: [1, 2]", "dense<(1.000000e+00,2.000000e+00)>"),
      tensor("DT_COMPLEX128", {}, "dcomplex_val: [1, 2]", "(1.000000e+00,2.000000e+00)"),
      tensor("DT_STRING", {3}, "string_val: ['a', 'b']", R"(["a", "b", "b"])"),
      tensor("DT_STRING", {2}, R"(tensor_content: '\1\2xyz')", R"(["x", "yz"])"),
  });
  expectRefusals({
      tensor("DT_INT32", {2}, "tensor_content: 'abc'", "takes 8 bytes, but the file has 3"),
      tensor("DT_INT32", {kHuge}, "int_val: [1, 2]", "more than the file holds"),
      tensor("DT_STRING", {kHuge}, "", "more than the file holds"),
      tensor("DT_STRING", {kHuge}, "tensor_content: 'a'", "do not hold"),
      tensor("DT_INT32", {kHuge, kHuge, 0}, "", "too large"),
      tensor("DT_INT32", {-1}, "", "dynamic shape"),
      tensor("DT_VARIANT", {}, "", "variant are not supported"),
  });
}

} // namespace
} // namespace tfaot::test
