#include "targets/opencl/TypedPointers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace tfaot::opencl {

using llvm::dyn_cast;

/// What an instruction takes its pointer to point to. Parameters and choices point to bytes.
static llvm::Type *pointeeFor(const llvm::Value &user) {
  if (const auto *step = dyn_cast<llvm::GetElementPtrInst>(&user))
    return step->getSourceElementType();
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user))
    return llvm::getLoadStoreType(&user);
  return llvm::Type::getInt8Ty(user.getContext());
}

TypedPointers::TypedPointers(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &op : llvm::instructions(function))
      if (!llvm::isa<llvm::CallInst>(op) && !casts.contains(&op))
        for (llvm::Use &operand : op.operands())
          if (operand->getType()->isPointerTy())
            require(operand, pointeeFor(op));
}

FullType TypedPointers::typeOf(const llvm::Value *value) const {
  llvm::Type *type = value->getType();
  if (!type->isPointerTy())
    return {type, nullptr};
  if (const auto *global = dyn_cast<llvm::GlobalValue>(value))
    return {type, global->getValueType()};
  return {type, casts.lookup_or(value, pointeeFor(*value))};
}

void TypedPointers::require(llvm::Use &pointer, llvm::Type *pointee) {
  if (typeOf(pointer).second == pointee)
    return;
  auto *user = llvm::cast<llvm::Instruction>(pointer.getUser());
  if (auto *phi = dyn_cast<llvm::PHINode>(user))
    user = phi->getIncomingBlock(pointer)->getTerminator();
  pointer.set(new llvm::BitCastInst(pointer, pointer->getType(), "", user->getIterator()));
  casts[pointer] = pointee;
}

} // namespace tfaot::opencl
