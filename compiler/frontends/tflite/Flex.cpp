#include "compiler/frontends/tflite/Flex.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/proto/Attributes.h"
#include "compiler/frontends/tensorflow/schema/OpDefinitions.h"

#include <flatbuffers/flexbuffers.h>

using namespace llvm;

namespace tfaot::tflite {

StringRef flexKind(const Operator &op) {
  StringRef name = op.name;
  return op.code == schema::BuiltinOperator::CUSTOM && name.consume_front("Flex") ? name : "";
}

/// The options are a FlexBuffer vector of the op's name and its NodeDef.
Expected<mlir::DictionaryAttr> readFlexAttributes(const Operator &op, mlir::MLIRContext &context) {
  std::vector<uint8_t> aligned(op.customOptions.begin(), op.customOptions.end());
  proto::NodeDef node;
  if (!flexbuffers::VerifyBuffer(aligned.data(), aligned.size()) ||
      !node.ParseFromString(flexbuffers::GetRoot(aligned).AsVector()[1].AsString().str()))
    return importer::refuse("the options of an operator {0} are damaged", importer::quote(op.name));
  importer::OpDefinitions definitions({}, {});
  return importer::AttributeConverter(context).take(node, definitions.find(flexKind(op)));
}

} // namespace tfaot::tflite
