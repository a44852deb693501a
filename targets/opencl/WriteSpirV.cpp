// LLVM has a SPIR-V back end, but it aborts on much that its own optimizer makes, loses NaN in
// `maximum`, and writes constants that crash readers. Plain IR maps to SPIR-V one to one.

#include "targets/opencl/WriteSpirV.h"

#include "targets/gpu/ValidateSpirV.h"
#include "targets/opencl/Builtins.h"
#include "targets/opencl/PlainIR.h"
#include "targets/opencl/SpirVModule.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace tfaot::opencl {
namespace {

using llvm::Instruction;
using Id = SpirVModule::Id;
using enum SpirVModule::Section;

/// The instructions whose operands are the same in both.
constexpr std::pair<unsigned, spv::Op> kSameOperands[] = {
    {Instruction::Add, spv::OpIAdd},
    {Instruction::Sub, spv::OpISub},
    {Instruction::Mul, spv::OpIMul},
    {Instruction::UDiv, spv::OpUDiv},
    {Instruction::SDiv, spv::OpSDiv},
    {Instruction::URem, spv::OpUMod},
    {Instruction::SRem, spv::OpSRem},
    {Instruction::Shl, spv::OpShiftLeftLogical},
    {Instruction::LShr, spv::OpShiftRightLogical},
    {Instruction::AShr, spv::OpShiftRightArithmetic},
    {Instruction::And, spv::OpBitwiseAnd},
    {Instruction::Or, spv::OpBitwiseOr},
    {Instruction::Xor, spv::OpBitwiseXor},
    {Instruction::FAdd, spv::OpFAdd},
    {Instruction::FSub, spv::OpFSub},
    {Instruction::FMul, spv::OpFMul},
    {Instruction::FDiv, spv::OpFDiv},
    {Instruction::Trunc, spv::OpUConvert},
    {Instruction::ZExt, spv::OpUConvert},
    {Instruction::SExt, spv::OpSConvert},
    {Instruction::FPTrunc, spv::OpFConvert},
    {Instruction::FPExt, spv::OpFConvert},
    {Instruction::FPToUI, spv::OpConvertFToU},
    {Instruction::FPToSI, spv::OpConvertFToS},
    {Instruction::UIToFP, spv::OpConvertUToF},
    {Instruction::SIToFP, spv::OpConvertSToF},
    {Instruction::BitCast, spv::OpBitcast},
    {Instruction::Select, spv::OpSelect},
    {Instruction::GetElementPtr, spv::OpPtrAccessChain},
};

/// In the order of `CmpInst::Predicate`, from FCMP_OEQ and from ICMP_EQ.
constexpr spv::Op kFloatComparisons[] = {spv::OpFOrdEqual,
                                         spv::OpFOrdGreaterThan,
                                         spv::OpFOrdGreaterThanEqual,
                                         spv::OpFOrdLessThan,
                                         spv::OpFOrdLessThanEqual,
                                         spv::OpFOrdNotEqual,
                                         spv::OpOrdered,
                                         spv::OpUnordered,
                                         spv::OpFUnordEqual,
                                         spv::OpFUnordGreaterThan,
                                         spv::OpFUnordGreaterThanEqual,
                                         spv::OpFUnordLessThan,
                                         spv::OpFUnordLessThanEqual,
                                         spv::OpFUnordNotEqual};
constexpr spv::Op kIntegerComparisons[] = {
    spv::OpIEqual,    spv::OpINotEqual,      spv::OpUGreaterThan, spv::OpUGreaterThanEqual,
    spv::OpULessThan, spv::OpULessThanEqual, spv::OpSGreaterThan, spv::OpSGreaterThanEqual,
    spv::OpSLessThan, spv::OpSLessThanEqual};

spv::Op counterpartOf(const Instruction &op) {
  if (const auto *test = llvm::dyn_cast<llvm::CmpInst>(&op))
    return test->isFPPredicate()
               ? kFloatComparisons[test->getPredicate() - llvm::CmpInst::FCMP_OEQ]
               : kIntegerComparisons[test->getPredicate() - llvm::CmpInst::ICMP_EQ];
  if (op.isBitwiseLogicOp() && op.getType()->isIntegerTy(1)) {
    if (op.getOpcode() == Instruction::Xor)
      return spv::OpLogicalNotEqual;
    return op.getOpcode() == Instruction::And ? spv::OpLogicalAnd : spv::OpLogicalOr;
  }
  for (auto [opcode, counterpart] : kSameOperands)
    if (opcode == op.getOpcode())
      return counterpart;
  llvm::report_fatal_error(llvm::Twine("SPIR-V has no ") + op.getOpcodeName());
}

class SpirVWriter {
public:
  SpirVWriter(llvm::Module &module, unsigned addressBits)
      : module(module), pointers(module), out(addressBits),
        sizeType(llvm::Type::getIntNTy(module.getContext(), addressBits)) {}

  Words write();

private:
  Id idOf(const llvm::Value *value);
  Id typeIdOf(const llvm::Value *value) { return out.typeId(pointers.typeOf(value)); }
  Id numberId(uint32_t number);
  void writeKernel(const llvm::Function &kernel);
  void writeInstruction(const Instruction &op);
  void writeCall(const llvm::CallInst &call);
  Id variableFor(spv::BuiltIn builtin, Id type);
  void define(const Instruction &op, spv::Op opcode, llvm::ArrayRef<uint32_t> operands);

  llvm::Module &module;
  TypedPointers pointers;
  SpirVModule out;
  llvm::Type *sizeType;
  llvm::DenseMap<const llvm::Value *, Id> ids;
  std::map<spv::BuiltIn, Id> variables;
  /// Those that the kernel being written reads.
  std::set<Id> interface;
};

Id SpirVWriter::idOf(const llvm::Value *value) {
  if (llvm::isa<llvm::Constant>(value) && !llvm::isa<llvm::GlobalValue>(value))
    return out.constantId(llvm::cast<llvm::Constant>(value), pointers.typeOf(value));
  Id &id = ids[value];
  return id = id ? id : out.freshId();
}

Id SpirVWriter::numberId(uint32_t number) {
  return idOf(llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), number));
}

void SpirVWriter::define(const Instruction &op, spv::Op opcode, llvm::ArrayRef<uint32_t> operands) {
  Words words{typeIdOf(&op), idOf(&op)};
  llvm::append_range(words, operands);
  out.add(Code, opcode, words);
}

Id SpirVWriter::variableFor(spv::BuiltIn builtin, Id type) {
  Id &id = variables[builtin];
  if (!id) {
    id = out.addValue(Declarations, spv::OpVariable,
                      out.pointerTypeId(spv::StorageClassInput, type), spv::StorageClassInput);
    out.add(Decorations, spv::OpDecorate, {id, spv::DecorationBuiltIn, builtin});
    out.add(Decorations, spv::OpDecorate, {id, spv::DecorationConstant});
  }
  interface.insert(id);
  return id;
}

void SpirVWriter::writeCall(const llvm::CallInst &call) {
  const Builtin &builtin = Builtin::of(*call.getCalledFunction());
  if (const auto *instruction = std::get_if<OpenCLLIB::Entrypoints>(&builtin.inSpirV)) {
    Words operands{out.openClInstructions(), *instruction};
    for (unsigned number = 0; number < builtin.arity; ++number)
      operands.push_back(idOf(call.getArgOperand(number)));
    return define(call, spv::OpExtInst, operands);
  }
  if (const auto *variable = std::get_if<spv::BuiltIn>(&builtin.inSpirV)) {
    Id triple = out.typeId({llvm::FixedVectorType::get(sizeType, 3), nullptr});
    Id all = out.addValue(Code, spv::OpLoad, triple, variableFor(*variable, triple));
    if (sizeType == call.getType())
      return define(call, spv::OpCompositeExtract, {all, 0});
    Id first =
        out.addValue(Code, spv::OpCompositeExtract, out.typeId({sizeType, nullptr}), {all, 0});
    return define(call, spv::OpUConvert, first);
  }
  out.add(Code, spv::OpControlBarrier,
          {numberId(spv::ScopeWorkgroup), numberId(spv::ScopeWorkgroup),
           numberId(spv::MemorySemanticsSequentiallyConsistentMask |
                    spv::MemorySemanticsWorkgroupMemoryMask)});
}

void SpirVWriter::writeInstruction(const Instruction &op) {
  auto in = [&](unsigned number) { return idOf(op.getOperand(number)); };
  auto lane = [&](unsigned number) -> uint32_t {
    return llvm::cast<llvm::ConstantInt>(op.getOperand(number))->getZExtValue();
  };
  auto alignment = [&]() -> uint32_t { return getLoadStoreAlignment(&op).value(); };
  switch (op.getOpcode()) {
  case Instruction::Call:
    return writeCall(llvm::cast<llvm::CallInst>(op));
  case Instruction::Load:
    return define(op, spv::OpLoad, {in(0), spv::MemoryAccessAlignedMask, alignment()});
  case Instruction::Store:
    return out.add(Code, spv::OpStore, {in(1), in(0), spv::MemoryAccessAlignedMask, alignment()});
  case Instruction::ExtractElement:
    return define(op, spv::OpCompositeExtract, {in(0), lane(1)});
  case Instruction::InsertElement:
    return define(op, spv::OpCompositeInsert, {in(1), in(0), lane(2)});
  case Instruction::PHI: {
    Words operands;
    for (auto [number, block] : llvm::enumerate(llvm::cast<llvm::PHINode>(op).blocks()))
      operands.append({in(number), idOf(block)});
    return define(op, spv::OpPhi, operands);
  }
  case Instruction::Br:
    if (op.getNumOperands() == 1)
      return out.add(Code, spv::OpBranch, in(0));
    return out.add(Code, spv::OpBranchConditional, {in(0), in(2), in(1)});
  case Instruction::Ret:
  case Instruction::Unreachable:
    return out.add(Code, spv::OpReturn, {});
  default:
    return define(op, counterpartOf(op), llvm::map_to_vector(llvm::seq(op.getNumOperands()), in));
  }
}

void SpirVWriter::writeKernel(const llvm::Function &kernel) {
  Words types{out.typeId({kernel.getReturnType(), nullptr})};
  for (const llvm::Argument &parameter : kernel.args())
    types.push_back(typeIdOf(&parameter));
  Id id = out.addValue(Code, spv::OpFunction, types.front(),
                       {spv::FunctionControlMaskNone, out.functionTypeId(types)});
  for (const llvm::Argument &parameter : kernel.args()) {
    out.add(Code, spv::OpFunctionParameter, {typeIdOf(&parameter), idOf(&parameter)});
    if (parameter.hasNoAliasAttr())
      out.add(
          Decorations, spv::OpDecorate,
          {idOf(&parameter), spv::DecorationFuncParamAttr, spv::FunctionParameterAttributeNoAlias});
  }
  for (const llvm::BasicBlock &block : kernel) {
    out.add(Code, spv::OpLabel, idOf(&block));
    for (const Instruction &op : block)
      writeInstruction(op);
  }
  out.add(Code, spv::OpFunctionEnd, {});

  Words entry = SpirVModule::literal(kernel.getName(), {spv::ExecutionModelKernel, id});
  llvm::append_range(entry, std::exchange(interface, {}));
  out.add(EntryPoints, spv::OpEntryPoint, entry);
  out.add(Modes, spv::OpExecutionMode,
          {id, spv::ExecutionModeLocalSize, groupSizeOf(kernel), 1, 1});
  // Only `mad` may be fused. The elementary functions count on each other step being rounded.
  out.add(Modes, spv::OpExecutionMode, {id, spv::ExecutionModeContractionOff});
}

Words SpirVWriter::write() {
  for (const llvm::GlobalVariable &array : module.globals()) {
    out.add(Declarations, spv::OpVariable,
            {typeIdOf(&array), idOf(&array), spv::StorageClassWorkgroup});
    // Drivers find a kernel's shared memory by its name.
    out.add(Names, spv::OpName, SpirVModule::literal(array.getName(), {idOf(&array)}));
    out.add(Decorations, spv::OpDecorate,
            {idOf(&array), spv::DecorationAlignment,
             static_cast<uint32_t>(array.getAlign().valueOrOne().value())});
  }
  for (const llvm::Function &function : module)
    if (!function.isDeclaration())
      writeKernel(function);
  return out.finish();
}

} // namespace

std::string writeSpirV(const llvm::Module &plain, unsigned addressBits) {
  Words words = SpirVWriter(*llvm::CloneModule(plain), addressBits).write();
  validateSpirV(words, SPV_ENV_OPENCL_1_2);
  return {reinterpret_cast<const char *>(words.data()), words.size_in_bytes()};
}

} // namespace tfaot::opencl
