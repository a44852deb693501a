#include "compiler/frontends/tflite/format/Options.h"

#include "compiler/frontends/tflite/format/Schema_bfbs_generated.h"
#include "compiler/frontends/tflite/format/Tensors.h"

#include <flatbuffers/reflection.h>

using namespace llvm;

namespace tfaot::tflite {

static const reflection::Schema &binarySchema() {
  // The generated array has the alignment of a byte.
  static const std::vector<uint8_t> aligned(schema::ModelBinarySchema::data(),
                                            schema::ModelBinarySchema::data() +
                                                schema::ModelBinarySchema::size());
  return *reflection::GetSchema(aligned.data());
}

static mlir::Attribute convertEnum(const reflection::Enum &type, int64_t value,
                                   mlir::Builder &builder) {
  if (textOf(type.name()).ends_with(".TensorType")) {
    std::optional<DType> dtype = dtypeOf(static_cast<schema::TensorType>(value));
    return builder.getI32IntegerAttr(static_cast<int32_t>(dtype.value_or(DType::Variant)));
  }
  const reflection::EnumVal *named = type.values()->LookupByKey(value);
  return builder.getStringAttr(named ? named->name()->str() : std::to_string(value));
}

static mlir::Attribute convertField(const flatbuffers::Table &table, const reflection::Field &field,
                                    mlir::Builder &builder) {
  const reflection::Type &type = *field.type();
  switch (type.base_type()) {
  case reflection::Bool:
    return builder.getBoolAttr(flatbuffers::GetAnyFieldI(table, field) != 0);
  case reflection::Float:
    return builder.getF32FloatAttr(flatbuffers::GetFieldF<float>(table, field));
  case reflection::String:
    return builder.getStringAttr(textOf(flatbuffers::GetFieldS(table, field)));
  case reflection::Vector:
    if (type.element() == reflection::Float)
      return builder.getF32ArrayAttr(itemsOf(flatbuffers::GetFieldV<float>(table, field)));
    return builder.getI64ArrayAttr(
        to_vector_of<int64_t>(itemsOf(flatbuffers::GetFieldV<int32_t>(table, field))));
  default:
    int64_t value = flatbuffers::GetAnyFieldI(table, field);
    if (type.index() < 0)
      return builder.getI64IntegerAttr(value);
    return convertEnum(*binarySchema().enums()->Get(type.index()), value, builder);
  }
}

mlir::NamedAttrList readOptions(const Operator &op, mlir::Builder &builder) {
  mlir::NamedAttrList attrs;
  if (op.code == schema::BuiltinOperator::CUSTOM)
    attrs.set(kCustomOptionsAttr, builder.getStringAttr(op.customOptions));
  const reflection::EnumVal *member =
      binarySchema()
          .enums()
          ->LookupByKey("tfaot.tflite.schema.BuiltinOptions")
          ->values()
          ->LookupByKey(static_cast<int64_t>(op.source->builtin_options_type()));
  const auto *table = static_cast<const flatbuffers::Table *>(op.source->builtin_options());
  if (!table || !member || member->value() == 0)
    return attrs;
  for (const reflection::Field *field :
       *binarySchema().objects()->Get(member->union_type()->index())->fields())
    if (!field->deprecated())
      attrs.set(textOf(field->name()), convertField(*table, *field, builder));
  return attrs;
}

} // namespace tfaot::tflite
