#include "targets/cpu/HideMasks.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/MC/MCSubtargetInfo.h"

/// The same mask, after an empty piece of assembly.
static llvm::Value *hideMask(llvm::Value *mask, llvm::IRBuilder<> &builder) {
  llvm::Type *bits = builder.getIntNTy(mask->getType()->getPrimitiveSizeInBits());
  auto *nothing = llvm::InlineAsm::get(llvm::FunctionType::get(bits, bits, /*isVarArg=*/false), "",
                                       "=r,0", /*hasSideEffects=*/false);
  llvm::CallInst *hidden = builder.CreateCall(nothing, builder.CreateBitCast(mask, bits));
  hidden->setDoesNotAccessMemory();
  return builder.CreateBitCast(hidden, mask->getType());
}

void tfaot::hideMasksOfWideLoads(llvm::Function &function, const llvm::TargetMachine &machine) {
  constexpr unsigned kRegisterBits = 256, kMaskOperand = 1;
  if (!machine.getTargetTriple().isX86() || !machine.getMCSubtargetInfo()->checkFeatures("+avx") ||
      machine.getMCSubtargetInfo()->checkFeatures("+avx512f"))
    return;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *load = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!load || load->getIntrinsicID() != llvm::Intrinsic::masked_load ||
        load->getType()->getPrimitiveSizeInBits() <= kRegisterBits)
      continue;
    llvm::IRBuilder<> builder(load);
    if (llvm::Value *mask = load->getArgOperand(kMaskOperand); !llvm::isa<llvm::Constant>(mask))
      load->setArgOperand(kMaskOperand, hideMask(mask, builder));
  }
}
