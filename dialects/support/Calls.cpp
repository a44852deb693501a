#include "dialects/support/Calls.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

void tfaot::setNames(Operation *op, StringRef attribute, ArrayRef<std::string> names) {
  op->setAttr(attribute, Builder(op).getStrArrayAttr(llvm::to_vector_of<StringRef>(names)));
}

SmallVector<StringRef> tfaot::getNames(Operation *op, StringRef attribute) {
  auto names = op->getAttrOfType<ArrayAttr>(attribute);
  return names ? llvm::to_vector(names.getAsValueRange<StringAttr>()) : SmallVector<StringRef>();
}
