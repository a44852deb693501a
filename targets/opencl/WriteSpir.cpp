// SPIR 1.2 is LLVM 3.2's bitcode with conventions: mangled calls of OpenCL C's functions, and
// metadata that lists the kernels. This file applies the conventions.

#include "targets/opencl/WriteSpir.h"

#include "targets/opencl/Builtins.h"
#include "targets/opencl/OldBitcode.h"
#include "targets/opencl/PlainIR.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace tfaot::opencl {

using llvm::MDNode;
using llvm::Metadata;

/// What the specification prescribes after the size of a pointer.
constexpr llvm::StringLiteral kSpirLayout =
    "i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-"
    "v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-"
    "v1024:1024:1024";
/// CLK_LOCAL_MEM_FENCE.
constexpr uint32_t kLocalFence = 1;

/// Integers are taken as unsigned.
static char mangle(llvm::Type *type) {
  if (type->isFloatingPointTy())
    return type->isFloatTy() ? 'f' : 'd';
  return "htjm"[llvm::Log2_32(type->getIntegerBitWidth() / 8)];
}

static void callByMangledName(llvm::CallInst &call, const Builtin &builtin, unsigned addressBits) {
  llvm::IRBuilder<> ir(&call);
  bool isBarrier = std::holds_alternative<Barrier>(builtin.inSpirV);
  llvm::SmallVector<llvm::Value *> arguments(call.arg_begin(), call.arg_begin() + builtin.arity);
  if (isBarrier)
    arguments.push_back(ir.getInt32(kLocalFence));
  std::string symbol = llvm::formatv("_Z{0}{1}", builtin.name.size(), builtin.name);
  llvm::SmallVector<llvm::Type *> parameters;
  for (llvm::Value *argument : arguments)
    symbol += mangle(parameters.emplace_back(argument->getType()));

  bool givesSize = std::holds_alternative<spv::BuiltIn>(builtin.inSpirV);
  llvm::Type *result = givesSize ? ir.getIntNTy(addressBits) : call.getType();
  auto *callee = llvm::cast<llvm::Function>(
      call.getModule()
          ->getOrInsertFunction(symbol, llvm::FunctionType::get(result, parameters, false))
          .getCallee());
  callee->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  if (!isBarrier)
    callee->setDoesNotAccessMemory();
  llvm::Value *value = ir.CreateCall(callee, arguments);
  call.replaceAllUsesWith(givesSize ? ir.CreateTrunc(value, call.getType()) : value);
  call.eraseFromParent();
}

static void spellBuiltins(llvm::Module &module, unsigned addressBits) {
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    if (!function.isIntrinsic())
      continue;
    for (llvm::User *call : llvm::make_early_inc_range(function.users()))
      callByMangledName(llvm::cast<llvm::CallInst>(*call), Builtin::of(function), addressBits);
    function.eraseFromParent();
  }
}

static Metadata *numberNode(llvm::LLVMContext &context, uint32_t value) {
  return llvm::ConstantAsMetadata::get(
      llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value));
}

/// Beignet reads all of these lists without asking whether they are there.
static MDNode *describeKernel(llvm::Function &kernel) {
  llvm::LLVMContext &context = kernel.getContext();
  auto text = [&](const llvm::Twine &words) { return llvm::MDString::get(context, words.str()); };
  auto number = [&](uint32_t value) { return numberNode(context, value); };
  llvm::SmallVector<Metadata *> parts{llvm::ValueAsMetadata::get(&kernel)};
  auto list = [&](llvm::StringRef key, llvm::function_ref<Metadata *(llvm::Argument &)> describe) {
    llvm::SmallVector<Metadata *> entries{text("kernel_arg_" + key)};
    llvm::append_range(entries, llvm::map_range(kernel.args(), describe));
    parts.push_back(MDNode::get(context, entries));
  };
  auto isBuffer = [](llvm::Argument &x) { return x.getType()->isPointerTy(); };
  auto typeName = [&](llvm::Argument &x) {
    if (isBuffer(x))
      return text("char*");
    return text(x.getType()->isIntegerTy(32) ? "uint" : "ulong");
  };
  list("addr_space", [&](llvm::Argument &x) {
    return number(isBuffer(x) ? x.getType()->getPointerAddressSpace() : 0);
  });
  list("access_qual", [&](llvm::Argument &) { return text("none"); });
  list("type", typeName);
  list("type_qual", [&](llvm::Argument &x) { return text(isBuffer(x) ? "restrict" : ""); });
  list("base_type", typeName);
  list("name", [&](llvm::Argument &x) { return text("p" + llvm::Twine(x.getArgNo())); });
  parts.push_back(MDNode::get(
      context, {text("reqd_work_group_size"), number(groupSizeOf(kernel)), number(1), number(1)}));
  return MDNode::get(context, parts);
}

static void describeModule(llvm::Module &module, bool usesFloat64) {
  llvm::LLVMContext &context = module.getContext();
  while (!module.named_metadata_empty())
    module.named_metadata_begin()->eraseFromParent();
  auto add = [&](llvm::StringRef name, MDNode *node) {
    module.getOrInsertNamedMetadata(("opencl." + name).str())->addOperand(node);
  };
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      add("kernels", describeKernel(function));
  MDNode *version = MDNode::get(context, {numberNode(context, 1), numberNode(context, 2)});
  MDNode *none = MDNode::get(context, {});
  add("spir.version", version);
  add("ocl.version", version);
  add("used.extensions", none);
  add("used.optional.core.features",
      usesFloat64 ? MDNode::get(context, llvm::MDString::get(context, "cl_doubles")) : none);
  add("compiler.options", none);
}

std::string writeSpir(const llvm::Module &plain, unsigned addressBits, bool usesFloat64) {
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(plain);
  spellBuiltins(*module, addressBits);
  describeModule(*module, usesFloat64);
  return writeOldBitcode(*module,
                         addressBits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown",
                         llvm::formatv("e-p:{0}:{0}:{0}-{1}", addressBits, kSpirLayout).str());
}

} // namespace tfaot::opencl
