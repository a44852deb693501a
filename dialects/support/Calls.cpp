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

void tfaot::setNumbers(Operation *op, StringRef attribute, ArrayRef<int32_t> numbers) {
  op->setAttr(attribute, Builder(op).getDenseI32ArrayAttr(numbers));
}

ArrayRef<int32_t> tfaot::getNumbers(Operation *op, StringRef attribute) {
  auto numbers = op->getAttrOfType<DenseI32ArrayAttr>(attribute);
  return numbers ? numbers.asArrayRef() : ArrayRef<int32_t>();
}

BlockArgument tfaot::findSeed(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments())
    if (function.getArgAttr(argument.getArgNumber(), kSeedAttr))
      return argument;
  return nullptr;
}
