#include "dialects/Dialects.h"

#include "dialects/graph/Graph.h"
#include "dialects/host/Host.h"
#include "dialects/prim/Prim.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

DialectRegistry tfaot::allDialects() {
  DialectRegistry registry;
  registry.insert<graph::GraphDialect, host::HostDialect, prim::PrimDialect>();
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  LLVM::LLVMDialect, math::MathDialect, scf::SCFDialect, ub::UBDialect,
                  vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  return registry;
}

std::unique_ptr<MLIRContext> tfaot::makeContext() {
  auto context = std::make_unique<MLIRContext>(allDialects());
  context->loadAllAvailableDialects();
  return context;
}
