#include "dialects/Dialects.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/graph/Graph.h"
#include "dialects/host/Host.h"
#include "dialects/prim/Prim.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "llvm/Support/Threading.h"

#include <mutex>
#include <thread>

using namespace mlir;

DialectRegistry tfaot::allDialects() {
  DialectRegistry registry;
  registry
      .insert<codegen::CodegenDialect, graph::GraphDialect, host::HostDialect, prim::PrimDialect>();
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
                  LLVM::LLVMDialect, math::MathDialect, scf::SCFDialect, spirv::SPIRVDialect,
                  ub::UBDialect, vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  return registry;
}

/// LLVM ends the process when it cannot start a thread of its pool.
static bool canFillThreadPool() {
  std::mutex gate;
  std::vector<std::jthread> threads;
  std::scoped_lock closed(gate);
  try {
    while (threads.size() < llvm::hardware_concurrency().compute_thread_count())
      threads.emplace_back([&] { std::scoped_lock passed(gate); });
  } catch (const std::system_error &) {
    return false;
  }
  return true;
}

std::unique_ptr<MLIRContext> tfaot::makeContext() {
  using enum MLIRContext::Threading;
  auto context =
      std::make_unique<MLIRContext>(allDialects(), canFillThreadPool() ? ENABLED : DISABLED);
  context->loadAllAvailableDialects();
  return context;
}
