#include "test/math/Harness.h"

#include "dialects/Dialects.h"
#include "targets/llvm/Backend.h"
#include "targets/math/ExpandMath.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;

static std::string sourceOf(const test::MathKernel &kernel) {
  std::string type = "f" + std::to_string(kernel.bits);
  if (kernel.lanes > 1)
    type = llvm::formatv("vector<{0}x{1}>", kernel.lanes, type);
  auto constant = [&](const std::string &number) {
    return kernel.lanes > 1 ? "dense<" + number + ">" : number;
  };
  return llvm::formatv(R"(
    func.func @kernel(%xs: !llvm.ptr, %ys: !llvm.ptr, %results: !llvm.ptr) {{
      %x = llvm.load %xs {{alignment = 4} : !llvm.ptr -> {0}
      %y = llvm.load %ys {{alignment = 4} : !llvm.ptr -> {0}
      %two = arith.constant {3} : {0}
      %three = arith.constant {4} : {0}
      %result = {1} {2} : {0}
      llvm.store %result, %results {{alignment = 4} : {0}, !llvm.ptr
      return
    })",
                       type, kernel.op, kernel.operands, constant("2.0"), constant("3.0"));
}

static std::string generate(const test::MathKernel &kernel, NativeMath native, Backend &backend,
                            llvm::CodeGenFileType kind) {
  static MLIRContext context(allDialects(), MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(sourceOf(kernel), &context);
  expandMath(*module, native);
  std::unique_ptr<llvm::Module> translated = backend.translate(*module, /*indexBits=*/64);
  backend.optimize(*translated);
  return backend.emit(*translated, kind);
}

std::string test::compile(const MathKernel &kernel, const CpuTarget &target) {
  Backend backend(Platform{target.architecture}.triple(), target.processor, target.features);
  return generate(kernel, {.rounding = target.hasRounding}, backend,
                  llvm::CodeGenFileType::ObjectFile);
}

std::string test::compileForGpu(const MathKernel &kernel, StringRef triple, StringRef processor) {
  Backend backend(triple, processor, "");
  return generate(kernel, {.rounding = true}, backend, llvm::CodeGenFileType::AssemblyFile);
}

std::vector<std::string> test::undefinedSymbols(StringRef object) {
  auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, "kernel"}));
  std::vector<std::string> names;
  for (const llvm::object::SymbolRef &symbol : file->symbols())
    if (llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined)
      names.emplace_back(llvm::cantFail(symbol.getName()));
  return names;
}
