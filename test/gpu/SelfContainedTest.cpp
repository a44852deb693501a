#include "targets/amdgpu/EmitCodeObject.h"
#include "targets/llvm/Backend.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <gmock/gmock.h>

using namespace tfaot;
using testing::HasSubstr;

/// What `checkSelfContained` finds in a kernel with this body, which may use the pointer `%out`.
static std::string problemOf(const std::string &body) {
  std::string source = "@elsewhere = external addrspace(1) global i32\n"
                       "define amdgpu_kernel void @k(ptr addrspace(1) %out) {\n" +
                       body +
                       "\nret void }\n"
                       "!llvm.module.flags = !{!0}\n"
                       "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}";
  Backend backend("amdgcn-amd-amdhsa", "gfx803", "");
  backend.llvmContext().setDiscardValueNames(false);
  llvm::SMDiagnostic diagnostic;
  auto module = llvm::parseAssemblyString(source, diagnostic, backend.llvmContext());
  if (!module)
    return diagnostic.getMessage().str();
  module->setTargetTriple(backend.targetMachine().getTargetTriple());
  module->setDataLayout(backend.targetMachine().createDataLayout());
  backend.optimize(*module);
  return llvm::toString(checkSelfContained(backend.emit(*module)));
}

TEST(CodeObject, APlainKernelIsSelfContained) {
  EXPECT_EQ(problemOf("store i32 1, ptr addrspace(1) %out"), "");
}

TEST(CodeObject, AnUndefinedSymbolIsRefused) {
  EXPECT_THAT(problemOf("store i32 1, ptr addrspace(1) @elsewhere"),
              HasSubstr("undefined symbol elsewhere"));
}

TEST(CodeObject, ScratchMemoryIsRefused) {
  EXPECT_THAT(problemOf("%slot = alloca i32, addrspace(5)\n"
                        "store volatile i32 1, ptr addrspace(5) %slot"),
              HasSubstr("bytes of scratch memory"));
}

TEST(CodeObject, AHiddenArgumentIsRefused) {
  EXPECT_THAT(problemOf("%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\n"
                        "%word = load i32, ptr addrspace(4) %hidden\n"
                        "store i32 %word, ptr addrspace(1) %out"),
              HasSubstr("has the argument hidden_global_offset_x"));
}
