#include "targets/vulkan/ConvertToSpirV.h"

#include "dialects/expr/Scope.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Target/SPIRV/Serialization.h"

#include <spirv/unified1/spirv.hpp>

using namespace mlir;
using namespace tfaot;

static bool hasFloat64(Operation *root) {
  bool isFound = false;
  root->walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      isFound |= getElementTypeOrSelf(type).isF64();
  });
  return isFound;
}

/// The runtime takes the promise about NaN out again for a device that cannot make it.
static spirv::VerCapExtAttr requirementsOf(func::FuncOp kernel, bool usesFloat64) {
  using enum spirv::Capability;
  SmallVector<spirv::Capability> capabilities{Shader, SignedZeroInfNanPreserve};
  if (usesFloat64)
    capabilities.push_back(Float64);
  return spirv::VerCapExtAttr::get(spirv::Version::V_1_0, capabilities,
                                   spirv::Extension::SPV_KHR_float_controls, kernel.getContext());
}

static void convertArithmetic(spirv::FuncOp function, spirv::VerCapExtAttr requirements) {
  MLIRContext *context = function.getContext();
  SPIRVTypeConverter types(
      spirv::TargetEnvAttr::get(requirements, spirv::getDefaultResourceLimits(context)));
  RewritePatternSet patterns(context);
  arith::populateArithToSPIRVPatterns(types, patterns);
  populateMathToSPIRVPatterns(types, patterns);
  populateVectorToSPIRVPatterns(types, patterns);
  ConversionTarget target(*context);
  target.addLegalDialect<spirv::SPIRVDialect>();
  // Without this, a module for shaders could get the ops of OpenCL.
  target.addIllegalOp<spirv::CLFAbsOp, spirv::CLFloorOp, spirv::CLCeilOp, spirv::CLRintOp,
                      spirv::CLSqrtOp, spirv::CLFmaOp, spirv::CLFMaxOp, spirv::CLFMinOp,
                      spirv::CLSMaxOp, spirv::CLSMinOp, spirv::CLUMaxOp, spirv::CLUMinOp,
                      spirv::CLSAbsOp, spirv::OrderedOp, spirv::UnorderedOp>();
  if (failed(applyFullConversion(function, target, std::move(patterns))))
    llvm::report_fatal_error("the kernel " + function.getName() + " has no form in SPIR-V");
}

/// One step of a sum of products, which a driver may compute in its fastest way.
static bool accumulates(spirv::GLFmaOp op) {
  return llvm::none_of(op->getOperands().take_front(2),
                       [](Value factor) { return matchPattern(factor, m_Constant()); }) &&
         (isa<BlockArgument>(op.getZ()) || op.getZ().getDefiningOp<spirv::GLFmaOp>());
}

/// A driver may otherwise regroup sums. That would undo Kahan's summation and the range reductions.
static void forbidContraction(spirv::FuncOp function) {
  function.walk([](Operation *op) {
    auto multiplyAdd = dyn_cast<spirv::GLFmaOp>(op);
    if (multiplyAdd ? !accumulates(multiplyAdd)
                    : isa<spirv::FAddOp, spirv::FSubOp, spirv::FMulOp, spirv::FDivOp>(op))
      op->setAttr("no_contraction", UnitAttr::get(op->getContext()));
  });
}

/// The serializer does this too, but only after an enclosing loop has noted the old values.
static void forwardRegionResults(spirv::FuncOp function) {
  function.walk(
      [](spirv::MergeOp merge) { merge->getParentOp()->replaceAllUsesWith(merge.getOperands()); });
}

static void declareEntryPoint(spirv::ModuleOp module, spirv::FuncOp function, int32_t groupSize,
                              bool usesFloat64) {
  SmallVector<Attribute> builtins;
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    if (variable.getBuiltIn())
      builtins.push_back(SymbolRefAttr::get(variable));
  create<spirv::EntryPointOp>(spirv::ExecutionModel::GLCompute, function, builtins);
  create<spirv::ExecutionModeOp>(function, spirv::ExecutionMode::LocalSize,
                                 ArrayRef{groupSize, 1, 1});
  for (int32_t bits = 32; bits <= (usesFloat64 ? 64 : 32); bits *= 2)
    create<spirv::ExecutionModeOp>(function, spirv::ExecutionMode::SignedZeroInfNanPreserve,
                                   ArrayRef(bits));
}

/// In SPIR-V 1.0 a storage buffer is a BufferBlock, and MLIR's serializer calls every block a
/// Block.
static void markBufferBlocks(MutableArrayRef<uint32_t> words) {
  constexpr size_t kHeaderWords = 5;
  DenseMap<uint32_t, uint32_t *> blockDecorations;
  for (uint32_t *op = &words[kHeaderWords]; op != words.end(); op += *op >> spv::WordCountShift) {
    uint32_t opcode = *op & spv::OpCodeMask;
    if (opcode == spv::OpDecorate && op[2] == spv::DecorationBlock)
      blockDecorations[op[1]] = &op[2];
    if (opcode == spv::OpTypePointer && op[2] == spv::StorageClassUniform)
      if (uint32_t *decoration = blockDecorations.lookup(op[3]))
        *decoration = spv::DecorationBufferBlock;
  }
}

SmallVector<uint32_t> vulkan::convertToSpirV(func::FuncOp kernel, Operation *spirVModule,
                                             int64_t groupSize) {
  auto module = cast<spirv::ModuleOp>(spirVModule);
  bool usesFloat64 = hasFloat64(kernel);
  module.setVceTripleAttr(requirementsOf(kernel, usesFloat64));
  BuildScope scope(OpBuilder::atBlockEnd(module.getBody()), kernel.getLoc());
  auto function = create<spirv::FuncOp>(kernel.getSymName(), builder().getFunctionType({}, {}));
  function.getBody().takeBody(kernel.getBody());
  kernel.erase();

  convertArithmetic(function, module.getVceTripleAttr());
  forbidContraction(function);
  forwardRegionResults(function);
  declareEntryPoint(module, function, static_cast<int32_t>(groupSize), usesFloat64);
  SmallVector<uint32_t> words;
  if (failed(spirv::serialize(module, words, {.emitSymbolName = false})))
    llvm::report_fatal_error("the shader " + function.getName() + " could not be written");
  markBufferBlocks(words);
  return words;
}
