#include "compiler/frontends/tensorflow/proto/Attributes.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {

Expected<mlir::DictionaryAttr> AttributeConverter::take(proto::NodeDef &node,
                                                        const proto::OpDef *definition) {
  // Clearing the field would keep its memory for reuse.
  google::protobuf::RepeatedPtrField<proto::AttrEntry> entries;
  entries.Swap(node.mutable_attr());

  mlir::NamedAttrList attrs;
  auto set = [&](StringRef key, const proto::AttrValue &value) -> Error {
    // A leading underscore marks a hint to TensorFlow's own runtime.
    if (key.empty() || key.starts_with('_'))
      return Error::success();
    Expected<mlir::Attribute> converted = convert(value);
    if (!converted)
      return refuse("attribute {0} of node {1} ({2}): {3}", quote(key), quote(node.name()),
                    node.op(), toString(converted.takeError()));
    attrs.set(key, *converted);
    return Error::success();
  };
  for (const proto::AttrEntry &entry : entries)
    if (Error error = set(entry.key(), entry.value()))
      return error;
  if (definition)
    for (const proto::OpDef::AttrDef &attribute : definition->attr())
      if (attribute.has_default_value() && !attrs.get(attribute.name()))
        if (Error error = set(attribute.name(), attribute.default_value()))
          return error;
  return attrs.getDictionary(builder.getContext());
}

Expected<mlir::Attribute> AttributeConverter::convert(const proto::AttrValue &value) {
  switch (value.value_case()) {
  case proto::AttrValue::kS:
    return builder.getStringAttr(value.s());
  case proto::AttrValue::kI:
    return builder.getI64IntegerAttr(value.i());
  case proto::AttrValue::kF:
    return builder.getF32FloatAttr(value.f());
  case proto::AttrValue::kB:
    return builder.getBoolAttr(value.b());
  case proto::AttrValue::kType:
    return convertType(value.type());
  case proto::AttrValue::kShape:
    return convertShape(value.shape());
  case proto::AttrValue::kTensor:
    return tensors.decode(value.tensor());
  case proto::AttrValue::kFunc:
    return builder.getStringAttr(value.func().name());
  case proto::AttrValue::kPlaceholder:
    return refuse("no call gives a value for {0}", quote(value.placeholder()));
  case proto::AttrValue::kList:
  case proto::AttrValue::VALUE_NOT_SET: // How the oldest graphs write an empty list.
    break;
  }
  return convertList(value.list());
}

Expected<mlir::Attribute> AttributeConverter::convertList(const proto::AttrValue::ListValue &list) {
  SmallVector<mlir::Attribute> items;
  for (const std::string &text : list.s())
    items.push_back(builder.getStringAttr(text));
  for (int64_t integer : list.i())
    items.push_back(builder.getI64IntegerAttr(integer));
  for (float real : list.f())
    items.push_back(builder.getF32FloatAttr(real));
  for (bool flag : list.b())
    items.push_back(builder.getBoolAttr(flag));
  for (const proto::TensorShapeProto &shape : list.shape())
    items.push_back(convertShape(shape));
  for (const proto::NameAttrList &function : list.func())
    items.push_back(builder.getStringAttr(function.name()));
  for (int type : list.type())
    if (Error error = convertType(type).moveInto(items.emplace_back()))
      return error;
  for (const proto::TensorProto &tensor : list.tensor())
    if (Error error = tensors.decode(tensor).moveInto(items.emplace_back()))
      return error;
  return builder.getArrayAttr(items);
}

Expected<mlir::Attribute> AttributeConverter::convertType(int type) {
  Expected<DType> dtype = readDType(type);
  if (!dtype)
    return dtype.takeError();
  return builder.getI32IntegerAttr(static_cast<int32_t>(*dtype));
}

mlir::Attribute AttributeConverter::convertShape(const proto::TensorShapeProto &shape) {
  if (Shape dims = readShape(shape))
    return builder.getDenseI64ArrayAttr(*dims);
  return builder.getUnitAttr();
}

} // namespace tfaot::importer
