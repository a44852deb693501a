#include "targets/cpu/MaskWorkarounds.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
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

/// Under AVX, LLVM cuts a masked load that is wider than a register in pieces, and loads all of a
/// piece whose mask it then finds to be false. This keeps it from finding that.
static void hideMaskIfWide(llvm::IntrinsicInst &load) {
  constexpr unsigned kRegisterBits = 256, kMaskOperand = 1;
  llvm::Value *mask = load.getArgOperand(kMaskOperand);
  if (load.getType()->getPrimitiveSizeInBits() <= kRegisterBits || llvm::isa<llvm::Constant>(mask))
    return;
  llvm::IRBuilder<> builder(&load);
  load.setArgOperand(kMaskOperand, hideMask(mask, builder));
}

/// Under AVX-512, LLVM folds a truncation into a masked store. If the mask has one lane, it then
/// stores that element at its old width, over its neighbours.
static void scalarizeIfOneLane(llvm::IntrinsicInst &store) {
  constexpr unsigned kValueOperand = 0, kAddressOperand = 1, kMaskOperand = 2;
  auto *mask = llvm::dyn_cast<llvm::Constant>(store.getArgOperand(kMaskOperand));
  if (!mask)
    return;
  unsigned width = llvm::cast<llvm::FixedVectorType>(mask->getType())->getNumElements();
  auto lanes = llvm::filter_to_vector(llvm::seq(width), [&](unsigned lane) {
    return mask->getAggregateElement(lane)->isOneValue();
  });
  if (lanes.size() != 1)
    return;
  llvm::IRBuilder<> builder(&store);
  llvm::Value *element = builder.CreateExtractElement(store.getArgOperand(kValueOperand), lanes[0]);
  llvm::Value *address = builder.CreateConstGEP1_32(element->getType(),
                                                    store.getArgOperand(kAddressOperand), lanes[0]);
  builder.CreateStore(element, address);
  store.eraseFromParent();
}

void tfaot::workAroundMaskBugs(llvm::Function &function, const llvm::TargetMachine &machine) {
  if (!machine.getTargetTriple().isX86() || !machine.getMCSubtargetInfo()->checkFeatures("+avx"))
    return;
  bool hasAvx512 = machine.getMCSubtargetInfo()->checkFeatures("+avx512f");
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!call)
      continue;
    if (!hasAvx512 && call->getIntrinsicID() == llvm::Intrinsic::masked_load)
      hideMaskIfWide(*call);
    else if (hasAvx512 && call->getIntrinsicID() == llvm::Intrinsic::masked_store)
      scalarizeIfOneLane(*call);
  }
}
