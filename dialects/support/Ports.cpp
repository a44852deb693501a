#include "dialects/support/Ports.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace tfaot;

constexpr llvm::StringLiteral kName = "graph.name";
constexpr llvm::StringLiteral kDType = "graph.dtype";
constexpr llvm::StringLiteral kVariable = "graph.variable";
constexpr llvm::StringLiteral kInitial = "graph.initial";

DictionaryAttr Port::toAttributes(MLIRContext *context) const {
  Builder builder(context);
  NamedAttrList attributes;
  attributes.set(kName, builder.getStringAttr(name));
  attributes.set(kDType, builder.getStringAttr(stringifyDType(dtype)));
  if (variable)
    attributes.set(kVariable, builder.getIndexAttr(static_cast<int64_t>(*variable)));
  if (initial)
    attributes.set(kInitial, initial);
  return attributes.getDictionary(context);
}

Port Port::fromAttributes(DictionaryAttr attributes) {
  Port port{"", DType::Variant};
  if (!attributes)
    return port;
  port.name = attributes.getAs<StringAttr>(kName).getValue();
  port.dtype = symbolizeDType(attributes.getAs<StringAttr>(kDType).getValue()).value_or(port.dtype);
  if (auto number = attributes.getAs<IntegerAttr>(kVariable))
    port.variable = number.getInt();
  port.initial = attributes.getAs<ElementsAttr>(kInitial);
  return port;
}

std::optional<size_t> tfaot::variableAssignedBy(OpOperand &use) {
  auto end = dyn_cast<func::ReturnOp>(use.getOwner());
  if (!end)
    return std::nullopt;
  return Port::fromAttributes(end.getParentOp().getResultAttrDict(use.getOperandNumber())).variable;
}
