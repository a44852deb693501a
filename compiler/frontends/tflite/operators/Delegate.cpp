#include "compiler/frontends/tflite/operators/Delegate.h"

#include "compiler/lowering/ElementTypes.h"

using namespace mlir;

namespace tfaot::tflite {

NamedAttribute integerAttribute(StringRef name, int64_t value) {
  return {name, builder().getI64IntegerAttr(value)};
}

NamedAttribute boolAttribute(StringRef name, bool value) {
  return {name, builder().getBoolAttr(value)};
}

NamedAttribute typeAttribute(StringRef name, DType dtype) {
  return {name, builder().getI32IntegerAttr(static_cast<int32_t>(dtype))};
}

Edges inputsOf(const Node &node) {
  return llvm::map_to_vector<0>(llvm::seq(node.inputCount()),
                                [&](size_t number) { return node.edge(number); });
}

Tensor int32Scalar(int64_t value) { return tensorOf({}, {asInt32(value)}, DType::Int32); }

Results delegate(const Node &node, StringRef kind, ArrayRef<Edge> inputs, Attributes more) {
  return lowerForItsTypes(node.withInputs(inputs).asKind(kind, more));
}

Tensor compute(const Node &node, StringRef kind, ArrayRef<Edge> inputs, Attributes more) {
  return node.withInputs(delegate(node, kind, inputs, more)).input(0);
}

void addEquivalent(OpTable &ops, StringRef name, StringRef kind, OnQuantized onQuantized,
                   SmallVector<NamedAttribute> (*attributes)(const Node &)) {
  auto lower = [=](const Node &node) {
    if (onQuantized == OnQuantized::Refuses && isQuantized(node))
      node.refuse("this op is not supported for quantized numbers");
    return delegate(node, kind, inputsOf(node),
                    attributes ? attributes(node) : SmallVector<NamedAttribute>());
  };
  ops.add(name, lower).delegates();
}

void addQuantizable(OpTable &ops, StringRef name, StringRef kind, Lowering quantized) {
  auto lower = [kind, quantized = std::move(quantized)](const Node &node) {
    return isQuantized(node) ? quantized(node) : delegate(node, kind, inputsOf(node));
  };
  ops.add(name, lower).delegates();
}

} // namespace tfaot::tflite
