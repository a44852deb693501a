#include "dialects/support/Ports.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kName = "graph.name";
constexpr llvm::StringLiteral kDType = "graph.dtype";

DictionaryAttr Port::toAttributes(MLIRContext *context) const {
  Builder builder(context);
  return builder.getDictionaryAttr({{kName, builder.getStringAttr(name)},
                                    {kDType, builder.getStringAttr(stringifyDType(dtype))}});
}

Port Port::fromAttributes(DictionaryAttr attributes) {
  return {attributes.getAs<StringAttr>(kName).getValue(),
          symbolizeDType(attributes.getAs<StringAttr>(kDType).getValue()).value_or(DType::Variant)};
}
