#pragma once

#include "compiler/frontends/tensorflow/proto/Tensors.h"

namespace tfaot::importer {

/// Turns TensorFlow's attributes into those that `graph.node` describes.
class AttributeConverter {
public:
  explicit AttributeConverter(mlir::MLIRContext &context) : builder(&context), tensors(context) {}

  /// Moves the attributes out of `node`, so that no weight is held twice for long. Adds the
  /// defaults of `definition`, which may be null.
  llvm::Expected<mlir::DictionaryAttr> take(proto::NodeDef &node, const proto::OpDef *definition);

private:
  llvm::Expected<mlir::Attribute> convert(const proto::AttrValue &value);
  llvm::Expected<mlir::Attribute> convertList(const proto::AttrValue::ListValue &list);
  llvm::Expected<mlir::Attribute> convertType(int type);
  mlir::Attribute convertShape(const proto::TensorShapeProto &shape);

  mlir::Builder builder;
  TensorDecoder tensors;
};

} // namespace tfaot::importer
