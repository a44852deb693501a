#include "targets/gpu/LowerToAddresses.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/expr/Scope.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;

void tfaot::lowerToAddresses(ModuleOp scheduled) {
  // Every offset is 0 or comes from a `codegen.offset`, which becomes a `getelementptr` in the same
  // place. What was hoisted out of a loop therefore stays out.
  DenseMap<Value, Value> addresses;
  auto addressOf = [&](Value buffer, Value offset) { return addresses.lookup_or(offset, buffer); };
  SmallVector<Operation *> lowered;
  scheduled.walk([&](Operation *op) {
    if (!isa<codegen::OffsetOp, codegen::LoadOp, codegen::StoreOp>(op))
      return;
    BuildScope scope(op);
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](codegen::OffsetOp offset) {
          Value base = addressOf(offset.getBuffer(), offset.getBase());
          Value count = offset.getCount();
          addresses[offset] =
              createOrFold<LLVM::GEPOp>(base.getType(), offset.getElement(), base, count);
        })
        .Case([&](codegen::LoadOp load) {
          Value address = addressOf(load.getBuffer(), load.getOffset());
          op->replaceAllUsesWith(
              create<LLVM::LoadOp>(load.getType(), address, load.getAlignment()));
        })
        .Case([&](codegen::StoreOp store) {
          Value address = addressOf(store.getBuffer(), store.getOffset());
          create<LLVM::StoreOp>(store.getValue(), address, store.getAlignment());
        });
    lowered.push_back(op);
  });
  for (Operation *op : llvm::reverse(lowered))
    op->erase();
}
