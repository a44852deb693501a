#include "dialects/host/Host.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::host;

#include "dialects/host/HostDialect.cpp.inc"
#include "dialects/host/HostEnums.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/host/HostTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/host/HostOps.cpp.inc"

void HostDialect::initialize() {
  addTypes<BufferType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/host/HostOps.cpp.inc"
      >();
}

SmallVector<func::FuncOp> host::entriesOf(ModuleOp module) {
  return llvm::to_vector(module.getOps<func::FuncOp>());
}

SmallVector<Value> host::valuesDefinedBy(Operation *op) {
  SmallVector<Value> values(op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(values, region.getArguments());
  return values;
}
