#include "compiler/frontends/tflite/operators/Options.h"

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tflite/format/Options.h"

#include "llvm/Support/Endian.h"

#include <flatbuffers/flexbuffers.h>

using namespace mlir;
using llvm::formatv;

namespace tfaot::tflite {

constexpr StringLiteral kActivationOption = "fused_activation_function";

Bounds activationBounds(const Node &node) {
  return llvm::StringSwitch<Bounds>(
             node.choiceAttr(kActivationOption, {"NONE", "RELU", "RELU_N1_TO_1", "RELU6"}))
      .Case("RELU", {.low = 0})
      .Case("RELU_N1_TO_1", {-1, 1})
      .Case("RELU6", {0, 6})
      .Default({});
}

Expr clampTo(Bounds bounds, const Expr &x) {
  Expr raised = std::isinf(bounds.low) ? x : max(x, bounds.low);
  return std::isinf(bounds.high) ? raised : min(raised, bounds.high);
}

Tensor activate(const Node &node, const Tensor &x) {
  Bounds bounds = activationBounds(node);
  if (std::isinf(bounds.low))
    return x;
  requireType(node, x, {DType::Float32, DType::Int16, DType::Int32, DType::Int64});
  return mapUnary(x, [&](const Expr &element) { return clampTo(bounds, element); });
}

Expr recurrentActivation(const Node &node, const Expr &x) {
  auto name = dyn_cast_if_present<StringAttr>(node.attr(kActivationOption));
  return name && name == "TANH" ? apply<math::TanhOp>(x) : clampTo(activationBounds(node), x);
}

Index positiveOption(const Node &node, const Twine &name, std::optional<int64_t> fallback) {
  int64_t value = node.intAttr(name.str(), fallback);
  if (value < 1 || value > INT32_MAX)
    node.refuse(formatv("has {0}={1}, which is out of range", name.str(), value));
  return value;
}

WindowOptions windowOptions(const Node &node, size_t axes) {
  WindowOptions options;
  options.padding =
      node.choiceAttr("padding", {"SAME", "VALID"}) == "SAME" ? Padding::Same : Padding::Valid;
  for (char axis : StringRef("dhw").take_back(axes)) {
    options.strides.push_back(positiveOption(node, "stride_" + Twine(axis)));
    options.dilations.push_back(positiveOption(node, "dilation_" + Twine(axis) + "_factor", 1));
  }
  return options;
}

static StringRef customOptions(const Node &node) {
  auto bytes = dyn_cast_if_present<StringAttr>(node.attr(kCustomOptionsAttr));
  return bytes ? bytes.getValue() : "";
}

Node withMapOptions(const Node &node, const OptionKeys &keys) {
  StringRef bytes = customOptions(node);
  std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size()))
    node.refuse("its options are damaged");
  flexbuffers::Map options = flexbuffers::GetRoot(aligned).AsMap();
  SmallVector<NamedAttribute> attributes;
  auto take = [&](ArrayRef<StringRef> names, function_ref<Attribute(flexbuffers::Reference)> read) {
    for (StringRef name : names)
      if (flexbuffers::Reference value = options[name.str()]; !value.IsNull())
        attributes.emplace_back(name, read(value));
  };
  take(keys.integers, [](auto value) { return builder().getI64IntegerAttr(value.AsInt64()); });
  take(keys.floats, [](auto value) { return builder().getF32FloatAttr(value.AsFloat()); });
  take(keys.bools, [](auto value) { return builder().getBoolAttr(value.AsBool()); });
  return node.asKind(node.kind(), attributes);
}

Node withStructOptions(const Node &node, ArrayRef<StringRef> fields) {
  StringRef bytes = customOptions(node);
  if (bytes.size() < fields.size() * sizeof(int32_t))
    node.refuse("its options are damaged");
  SmallVector<NamedAttribute> attributes;
  for (auto [number, field] : llvm::enumerate(fields)) {
    auto value = static_cast<int32_t>(
        llvm::support::endian::read32le(bytes.data() + number * sizeof(int32_t)));
    auto named = [&](ArrayRef<StringRef> names) {
      bool isKnown = value >= 0 && value < std::ssize(names);
      return builder().getStringAttr(isKnown ? Twine(names[value]) : Twine(value));
    };
    if (field == "padding")
      attributes.emplace_back(field, named({"UNKNOWN", "SAME", "VALID"}));
    else if (field == kActivationOption)
      attributes.emplace_back(field, named({"NONE", "RELU", "RELU_N1_TO_1", "RELU6"}));
    else
      attributes.emplace_back(field, builder().getI64IntegerAttr(value));
  }
  return node.asKind(node.kind(), attributes);
}

} // namespace tfaot::tflite
