#include "compiler/frontends/tflite/NodeBuilder.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/boundary/Pins.h"
#include "compiler/frontends/tensorflow/proto/Attributes.h"
#include "compiler/frontends/tflite/Flex.h"
#include "compiler/frontends/tflite/Variables.h"
#include "compiler/frontends/tflite/format/Options.h"
#include "compiler/frontends/tflite/format/Tensors.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::refuse;

namespace tfaot::tflite {

NodeBuilder::NodeBuilder(mlir::MLIRContext &context, const Model &model)
    : OpBuilder(&context), initialValues(findInitialValues(model)) {}

mlir::ArrayAttr NodeBuilder::listQuantization(const Subgraph &subgraph, ArrayRef<TensorId> ids) {
  return getArrayAttr(map_to_vector(ids, [&](TensorId id) -> mlir::Attribute {
    if (id != kAbsent && subgraph.tensors[id].quantization)
      return subgraph.tensors[id].quantization;
    return getUnitAttr();
  }));
}

mlir::Value NodeBuilder::source(StringRef name, StringRef kind, const mlir::NamedAttrList &attrs) {
  return graph::NodeOp::create(*this, locate(name), 1, kind, {}, attrs.getDictionary(context))
      .getResult(0);
}

mlir::Value NodeBuilder::absent() { return source("absent", "NoOp", {}); }

Expected<mlir::Value> NodeBuilder::declare(const TensorInfo &tensor, StringRef variable) {
  mlir::NamedAttrList attrs;
  attrs.set("dtype", getI32IntegerAttr(static_cast<int32_t>(tensor.dtype)));
  // Lowering refuses a string if an op computes with it.
  if (storageType(tensor.dtype, context)) {
    mlir::ElementsAttr &elements = decoded[&tensor];
    if (!elements)
      if (Error error = decodeConstant(tensor, *context).moveInto(elements))
        return refuse("tensor {0} {1}", quote(tensor.name), toString(std::move(error)));
    attrs.set("value", elements);
  }
  return variable.empty() ? source(tensor.name, "Const", attrs)
                          : source(variable, "VarHandleOp", attrs);
}

Expected<mlir::Value> NodeBuilder::stored(const TensorInfo &tensor) {
  if (tensor.source->is_variable()) {
    size_t number = stateNumbers.try_emplace(&tensor, stateNumbers.size()).first->second;
    return declare(tensor, formatv("{0}#{1}", tensor.name, number).str());
  }
  if (tensor.data.empty() && !is_contained(tensor.shape, 0) && !tensor.source->sparsity())
    return refuse("tensor {0} is read, but it is no input or constant, and no earlier operator "
                  "computes it",
                  quote(tensor.name));
  return declare(tensor, "");
}

Expected<mlir::Value> NodeBuilder::pinned(const ImportOptions::Pin &pin, const TensorInfo &tensor) {
  // As in all text, the number for a quantized tensor is the real value.
  DType dtype = tensor.quantization ? DType::Float32 : tensor.dtype;
  Expected<proto::NodeDef> node = importer::makePin(pin, {dtype, tensor.shapeSignature}, *context);
  if (!node)
    return node.takeError();
  Expected<mlir::DictionaryAttr> attrs =
      importer::AttributeConverter(*context).take(*node, nullptr);
  if (!attrs)
    return attrs.takeError();
  mlir::Value value = source(pin.name, "Const", *attrs);
  if (!tensor.quantization)
    return value;
  auto quantize = graph::NodeOp::create(
      *this, locate(pin.name), 1, "tfl.QUANTIZE", value,
      getDictionaryAttr(getNamedAttr(kOutputQuantizationAttr, getArrayAttr(tensor.quantization))));
  quantize.setDtypesAttr(getArrayAttr(DTypeAttr::get(context, tensor.dtype)));
  return quantize.getResult(0);
}

Expected<mlir::DictionaryAttr> NodeBuilder::attributesOf(const Subgraph &subgraph,
                                                         const Operator &op) {
  if (!flexKind(op).empty())
    return readFlexAttributes(op, *context);
  mlir::NamedAttrList attrs = readOptions(op, *this);
  for (auto [name, ids] : {std::pair(kInputQuantizationAttr, ArrayRef(op.inputs)),
                           std::pair(kOutputQuantizationAttr, ArrayRef(op.outputs)),
                           std::pair(kIntermediateQuantizationAttr, ArrayRef(op.intermediates))})
    if (mlir::ArrayAttr list = listQuantization(subgraph, ids);
        any_of(list, IsaPred<graph::QuantizationAttr>))
      attrs.set(name, list);
  return attrs.getDictionary(context);
}

Expected<Values> NodeBuilder::apply(const Subgraph &subgraph, const Operator &op,
                                    mlir::ValueRange inputs) {
  if (op.code == schema::BuiltinOperator::VAR_HANDLE) {
    std::string name = variableName(op);
    const TensorInfo *initial = initialValues.lookup(name);
    if (!initial)
      return refuse("the model gives its variable {0} no constant to start from", quote(name));
    Expected<mlir::Value> handle = declare(*initial, name.empty() ? "variable" : name);
    if (!handle)
      return handle.takeError();
    return Values(op.outputs.size(), *handle);
  }
  Expected<mlir::DictionaryAttr> attrs = attributesOf(subgraph, op);
  if (!attrs)
    return attrs.takeError();
  StringRef name = op.outputs.empty() ? op.name : subgraph.tensors[op.outputs[0]].name;
  std::string kind = flexKind(op).empty() ? "tfl." + op.name : flexKind(op).str();
  auto node = graph::NodeOp::create(*this, locate(name), op.outputs.size(), kind, inputs, *attrs);
  if (!op.outputs.empty())
    node.setDtypesAttr(getArrayAttr(map_to_vector(op.outputs, [&](TensorId id) -> mlir::Attribute {
      return DTypeAttr::get(context, subgraph.tensors[id].dtype);
    })));
  return Values(node.getResults());
}

} // namespace tfaot::tflite
