#include "targets/gpu/MathLibrary.h"

#include "dialects/expr/Scope.h"
#include "dialects/support/Embed.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace tfaot;

EMBED_FILE(ocml, OCML_FILE);
EMBED_FILE(libdevice, LIBDEVICE_FILE);

namespace {

struct MathLibrary {
  /// Empty if the target has none, or tfaot was built without it.
  ArrayRef<uint8_t> bitcode;
  /// What stands around the name that a function has in C.
  StringRef prefix, singleSuffix, doubleSuffix;
  /// Functions that index an array on the stack, which would need memory for each work-item.
  SmallVector<StringRef> avoided;

  bool serves(StringRef function) const {
    return !bitcode.empty() && !function.empty() && !llvm::is_contained(avoided, function);
  }
};

} // namespace

static MathLibrary libraryOf(const GpuTarget &target) {
  switch (target.lowering) {
  case GpuLowering::Amdgpu:
    return {{ocmlBegin, ocmlEnd}, "__ocml_", "_f32", "_f64"};
  case GpuLowering::Nvptx:
    return {{libdeviceBegin, libdeviceEnd}, "__nv_", "f", "", {"sin", "cos"}};
  case GpuLowering::OpenClC:
  case GpuLowering::Spir:
  case GpuLowering::SpirV:
  case GpuLowering::Vulkan:
    return {};
  }
  llvm_unreachable("unknown lowering");
}

/// Empty for an op that is no elementary function.
static StringRef nameInC(Operation *op) {
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case<math::ExpOp, math::ExpM1Op, math::TanhOp, math::LogOp, math::Log1pOp, math::ErfOp,
            math::ErfcOp, math::SinOp, math::CosOp, math::RsqrtOp>(
          [&](Operation *) { return op->getName().stripDialect(); })
      .Case([](math::PowFOp) { return "pow"; })
      .Case([](arith::RemFOp) { return "fmod"; })
      .Default(StringRef());
}

static LLVM::LLVMFuncOp declare(ModuleOp scheduled, StringRef symbol, Operation *op) {
  if (auto function = scheduled.lookupSymbol<LLVM::LLVMFuncOp>(symbol))
    return function;
  BuildScope scope(OpBuilder::atBlockEnd(scheduled.getBody()), scheduled.getLoc());
  SmallVector<Type> parameters(op->getOperandTypes());
  return create<LLVM::LLVMFuncOp>(
      symbol, LLVM::LLVMFunctionType::get(op->getResult(0).getType(), parameters));
}

void tfaot::callMathLibrary(ModuleOp scheduled, const GpuTarget &target) {
  const MathLibrary library = libraryOf(target);
  scheduled.walk([&](Operation *op) {
    StringRef name = nameInC(op);
    if (!library.serves(name) || !isa<Float32Type, Float64Type>(op->getResult(0).getType()))
      return;
    bool isSingle = op->getResult(0).getType().isF32();
    StringRef suffix = isSingle ? library.singleSuffix : library.doubleSuffix;
    LLVM::LLVMFuncOp function = declare(scheduled, (library.prefix + name + suffix).str(), op);
    BuildScope scope(op);
    op->replaceAllUsesWith(create<LLVM::CallOp>(function, op->getOperands()));
    op->erase();
  });
}

/// Lets the optimizer drop what was linked in, once it is inlined.
static void internalize(llvm::Module &module, const llvm::StringSet<> &linked) {
  llvm::internalizeModule(
      module, [&](const llvm::GlobalValue &value) { return !linked.contains(value.getName()); });
}

void tfaot::linkMathLibrary(llvm::Module &module, const GpuTarget &target) {
  auto isMissing = [](const llvm::Function &f) { return f.isDeclaration() && !f.isIntrinsic(); };
  if (llvm::none_of(module, isMissing))
    return;
  llvm::MemoryBufferRef bitcode(llvm::toStringRef(libraryOf(target).bitcode), "math library");
  auto library = llvm::getLazyBitcodeModule(bitcode, module.getContext());
  if (!library)
    llvm::report_fatal_error(library.takeError());
  // An older LLVM wrote it, which spelled these differently.
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  for (llvm::Function &function : **library) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded,
                                internalize))
    llvm::report_fatal_error("the math library could not be linked");
}
