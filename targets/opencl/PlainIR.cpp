#include "targets/opencl/PlainIR.h"

#include "dialects/expr/Expr.h"
#include "targets/gpu/TranslateKernels.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsSPIRV.h"
#include "llvm/IR/ReplaceConstant.h"

namespace tfaot::opencl {

using llvm::Instruction;
using llvm::IRBuilder;

constexpr llvm::StringLiteral kGroupSizeKey = "reqd_work_group_size";

/// The driver optimizes for its own chip. These passes do what only we know is wanted, which is to
/// unroll, and unlike InstCombine they invent no types and no intrinsics.
constexpr llvm::StringLiteral kPlainPasses =
    "function(simplifycfg,loop(loop-rotate,unroll-marked),scalarizer,sccp,instsimplify,"
    "early-cse,simplifycfg,adce,lower-switch)";

static Expr alongFirstAxis(llvm::StringRef intrinsic) {
  return callForNumber(intrinsic, Expr(0).to(builder().getI32Type()).value());
}

constexpr GpuSpelling kOpenClSpelling{
    .itemNumber = [] { return alongFirstAxis("llvm.spv.thread.id.in.group"); },
    // The runtime may launch a grid in pieces, each with an offset.
    .groupNumber =
        [] {
          Expr group = alongFirstAxis("llvm.spv.group.id");
          Expr offset = alongFirstAxis("llvm.spv.global.offset");
          return group + offset / alongFirstAxis("llvm.spv.workgroup.size");
        },
    .emitBarrier = [] { callIntrinsic("llvm.spv.group.memory.barrier.with.group.sync"); },
    .markKernel =
        [](llvm::Function &function, int64_t groupSize) {
          function.setCallingConv(llvm::CallingConv::SPIR_KERNEL);
          function.addFnAttr(kGroupSizeKey, std::to_string(groupSize));
        },
};

uint32_t groupSizeOf(const llvm::Function &kernel) {
  return kernel.getFnAttributeAsParsedInteger(kGroupSizeKey);
}

/// As `llvm.minimum` and `llvm.maximum`: NaN if either is, and -0 is less than 0.
static llvm::Value *extreme(IRBuilder<> &ir, llvm::Value *a, llvm::Value *b, bool isLeast) {
  llvm::Type *bits = ir.getIntNTy(a->getType()->getPrimitiveSizeInBits());
  llvm::Value *breaksTie = ir.CreateIsNeg(ir.CreateBitCast(isLeast ? a : b, bits));
  llvm::Value *tie = ir.CreateAnd(ir.CreateFCmpOEQ(a, b), breaksTie);
  llvm::Value *wins = ir.CreateOr(isLeast ? ir.CreateFCmpOLT(a, b) : ir.CreateFCmpOGT(a, b), tie);
  return ir.CreateSelect(ir.CreateOr(wins, ir.CreateFCmpUNO(a, a)), a, b);
}

static llvm::Value *testClass(IRBuilder<> &ir, llvm::Value *x, uint64_t classes) {
  if (classes == llvm::fcNan)
    return ir.CreateFCmpUNO(x, x);
  llvm::Value *size = ir.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  llvm::Value *infinity = llvm::ConstantFP::getInfinity(x->getType());
  if (classes == llvm::fcInf)
    return ir.CreateFCmpOEQ(size, infinity);
  return classes == llvm::fcFinite ? ir.CreateFCmpOLT(size, infinity) : nullptr;
}

/// What LLVM gained after 3.2. Like the two functions below, it returns null for any other.
static llvm::Value *downgradeToLlvm32(IRBuilder<> &ir, Instruction &op) {
  if (op.getNumOperands() == 0)
    return nullptr;
  llvm::Value *x = op.getOperand(0);
  if (llvm::isa<llvm::FreezeInst>(op))
    return x;
  if (op.getOpcode() == Instruction::FNeg)
    return ir.CreateFSub(llvm::ConstantFP::getNegativeZero(op.getType()), x);
  if (auto *choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&op))
    return ir.CreateSelect(ir.CreateICmp(choice->getPredicate(), x, choice->getRHS()), x,
                           choice->getRHS());
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&op);
  switch (call ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
  case llvm::Intrinsic::abs: {
    llvm::Value *isNegative = ir.CreateIsNeg(x);
    return ir.CreateSelect(isNegative, ir.CreateNeg(x), x);
  }
  case llvm::Intrinsic::minimum:
  case llvm::Intrinsic::maximum:
    return extreme(ir, x, op.getOperand(1), call->getIntrinsicID() == llvm::Intrinsic::minimum);
  case llvm::Intrinsic::is_fpclass:
    return testClass(ir, x, llvm::cast<llvm::ConstantInt>(op.getOperand(1))->getZExtValue());
  default:
    return nullptr;
  }
}

/// In SPIR-V a bool is no number.
static llvm::Value *withoutBoolArithmetic(IRBuilder<> &ir, Instruction &op) {
  auto convert = [&](Instruction::CastOps cast, llvm::Value *flag, llvm::Type *type) {
    return ir.CreateSelect(flag, ir.CreateCast(cast, ir.getTrue(), type),
                           llvm::Constant::getNullValue(type));
  };
  if (op.getOpcode() == Instruction::Trunc && op.getType()->isIntegerTy(1))
    return ir.CreateIsNotNull(ir.CreateAnd(op.getOperand(0), 1));
  if (op.getNumOperands() == 0 || !op.getOperand(0)->getType()->isIntegerTy(1))
    return nullptr;
  if (auto *cast = llvm::dyn_cast<llvm::CastInst>(&op))
    return convert(cast->getOpcode(), op.getOperand(0), op.getType());
  if (auto *test = llvm::dyn_cast<llvm::ICmpInst>(&op)) {
    llvm::Value *left = convert(Instruction::SExt, op.getOperand(0), ir.getInt32Ty());
    return ir.CreateICmp(test->getPredicate(), left,
                         convert(Instruction::SExt, op.getOperand(1), ir.getInt32Ty()));
  }
  if (op.getOpcode() == Instruction::Add || op.getOpcode() == Instruction::Sub)
    return ir.CreateXor(op.getOperand(0), op.getOperand(1));
  return op.getOpcode() == Instruction::Mul ? ir.CreateAnd(op.getOperand(0), op.getOperand(1))
                                            : nullptr;
}

/// Offsets fit in 31 bits, and devices with 32-bit addresses emulate wider arithmetic.
static llvm::Value *withoutWideOffset(IRBuilder<> &ir, Instruction &op) {
  auto *step = llvm::dyn_cast<llvm::GetElementPtrInst>(&op);
  auto *offset = step ? llvm::dyn_cast<llvm::CastInst>(step->getOperand(1)) : nullptr;
  if (!offset || !offset->getSrcTy()->isIntegerTy(32) || !offset->getType()->isIntegerTy(64))
    return nullptr;
  return ir.CreateGEP(step->getSourceElementType(), step->getPointerOperand(),
                      offset->getOperand(0));
}

/// PoCL 7 puts barriers in the loops that all work-items run alike, and then loses values across
/// them. A lone work-item's loops are all such, unless it seems that others might leave early.
static void guardLoneItem(llvm::Function &kernel) {
  llvm::BasicBlock *work = &kernel.front();
  auto *exit = llvm::BasicBlock::Create(kernel.getContext(), "", &kernel);
  IRBuilder<>(exit).CreateRetVoid();
  IRBuilder<> ir(llvm::BasicBlock::Create(kernel.getContext(), "", &kernel, work));
  llvm::Value *item =
      ir.CreateIntrinsic(ir.getInt32Ty(), llvm::Intrinsic::spv_thread_id_in_group, ir.getInt32(0));
  ir.CreateCondBr(ir.CreateIsNull(item), work, exit);
}

static void makePlain(llvm::Function &kernel) {
  if (groupSizeOf(kernel) == 1)
    guardLoneItem(kernel);
  for (auto *rewrite : {downgradeToLlvm32, withoutBoolArithmetic, withoutWideOffset}) {
    for (Instruction &op : llvm::make_early_inc_range(llvm::instructions(kernel))) {
      IRBuilder<> ir(&op);
      if (llvm::Value *replacement = rewrite(ir, op)) {
        op.replaceAllUsesWith(replacement);
        op.eraseFromParent();
      }
    }
  }
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&kernel))
    if (block != &kernel.back())
      block->moveAfter(&kernel.back());
}

std::unique_ptr<llvm::Module> lowerToPlainIR(mlir::ModuleOp scheduled, const GpuTarget &target,
                                             Backend &backend) {
  std::unique_ptr<llvm::Module> module =
      translateKernels(scheduled, target, kOpenClSpelling, backend);
  backend.runPasses(*module, kPlainPasses);
  for (llvm::Function &function : *module)
    if (!function.isDeclaration())
      makePlain(function);
  backend.runPasses(*module, "function(dce),globaldce");
  llvm::SmallVector<llvm::Constant *> arrays(llvm::make_pointer_range(module->globals()));
  llvm::convertUsersOfConstantsToInstructions(arrays);
  // PoCL knows shared memory by the name that clang gives it. Under any other, all groups share it.
  for (llvm::GlobalVariable &array : module->globals()) {
    llvm::StringRef kernel = llvm::cast<Instruction>(array.user_back())->getFunction()->getName();
    array.setName((kernel + "." + array.getName().substr(kernel.size() + 1)).str());
  }
  return module;
}

} // namespace tfaot::opencl
