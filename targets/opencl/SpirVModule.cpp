#include "targets/opencl/SpirVModule.h"

#include "targets/gpu/WorkGroup.h"

#include "llvm/IR/Constants.h"

namespace tfaot::opencl {

constexpr uint32_t kSpirV10 = 0x10000;

static void appendInstruction(Words &words, spv::Op op, llvm::ArrayRef<uint32_t> operands) {
  words.push_back((operands.size() + 1) << spv::WordCountShift | op);
  llvm::append_range(words, operands);
}

Words SpirVModule::literal(llvm::StringRef text, Words before) {
  size_t start = before.size();
  before.resize(start + text.size() / sizeof(uint32_t) + 1);
  std::memcpy(&before[start], text.data(), text.size());
  return before;
}

SpirVModule::SpirVModule(unsigned addressBits)
    : addressBits(addressBits), instructionSet(freshId()),
      capabilities{spv::CapabilityAddresses, spv::CapabilityLinkage, spv::CapabilityKernel} {
  add(Imports, spv::OpExtInstImport, literal("OpenCL.std", {instructionSet}));
  add(Imports, spv::OpMemoryModel,
      {addressBits == 32 ? spv::AddressingModelPhysical32 : spv::AddressingModelPhysical64,
       spv::MemoryModelOpenCL});
}

void SpirVModule::add(Section section, spv::Op op, llvm::ArrayRef<uint32_t> operands) {
  appendInstruction(sections[section], op, operands);
}

SpirVModule::Id SpirVModule::addValue(Section section, spv::Op op, Id type,
                                      llvm::ArrayRef<uint32_t> operands) {
  Words words{type, freshId()};
  llvm::append_range(words, operands);
  add(section, op, words);
  return words[1];
}

SpirVModule::Id SpirVModule::declare(spv::Op op, const Words &operands, size_t resultAt) {
  auto [entry, isNew] = declared.try_emplace({op, operands}, bound);
  if (isNew) {
    Words words = operands;
    words.insert(words.begin() + resultAt, freshId());
    add(Declarations, op, words);
  }
  return entry->second;
}

SpirVModule::Id SpirVModule::pointerTypeId(spv::StorageClass storage, Id pointee) {
  return declare(spv::OpTypePointer, {storage, pointee});
}

SpirVModule::Id SpirVModule::functionTypeId(llvm::ArrayRef<Id> resultAndParameters) {
  return declare(spv::OpTypeFunction, Words(resultAndParameters));
}

SpirVModule::Id SpirVModule::typeId(FullType full) {
  auto [type, pointee] = full;
  auto part = [&](llvm::Type *inner) { return typeId({inner, nullptr}); };
  if (type->isPointerTy())
    return pointerTypeId(type->getPointerAddressSpace() == kSharedAddressSpace
                             ? spv::StorageClassWorkgroup
                             : spv::StorageClassCrossWorkgroup,
                         part(pointee));
  if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    if (vector->getNumElements() > 4)
      capabilities.insert(spv::CapabilityVector16);
    return declare(spv::OpTypeVector, {part(vector->getElementType()), vector->getNumElements()});
  }
  if (type->isArrayTy()) {
    llvm::Type *size = llvm::Type::getIntNTy(type->getContext(), addressBits);
    return declare(
        spv::OpTypeArray,
        {part(type->getArrayElementType()),
         constantId(llvm::ConstantInt::get(size, type->getArrayNumElements()), {size, nullptr})});
  }
  if (type->isVoidTy() || type->isIntegerTy(1))
    return declare(type->isVoidTy() ? spv::OpTypeVoid : spv::OpTypeBool, {});

  unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy()) {
    if (bits == 64)
      capabilities.insert(spv::CapabilityFloat64);
    return declare(spv::OpTypeFloat, {bits});
  }
  for (auto [width, capability] : {std::pair(8U, spv::CapabilityInt8),
                                   {16U, spv::CapabilityInt16},
                                   {64U, spv::CapabilityInt64}})
    if (bits == width)
      capabilities.insert(capability);
  return declare(spv::OpTypeInt, {bits, /*isSigned=*/0});
}

/// A scalar is never an OpConstantNull, which is valid but aborts Khronos's translator.
SpirVModule::Id SpirVModule::constantId(const llvm::Constant *constant, FullType type) {
  Words operands{typeId(type)};
  spv::Op op = spv::OpConstant;
  if (llvm::isa<llvm::UndefValue>(constant)) {
    op = spv::OpUndef;
  } else if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type.first)) {
    op = spv::OpConstantComposite;
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
      operands.push_back(
          constantId(constant->getAggregateElement(lane), {vector->getElementType(), nullptr}));
  } else if (type.first->isIntegerTy(1)) {
    op = constant->isNullValue() ? spv::OpConstantFalse : spv::OpConstantTrue;
  } else {
    const auto *real = llvm::dyn_cast<llvm::ConstantFP>(constant);
    uint64_t bits =
        (real ? real->getValue().bitcastToAPInt() : constant->getUniqueInteger()).getZExtValue();
    operands.push_back(llvm::Lo_32(bits));
    if (type.first->getScalarSizeInBits() == 64)
      operands.push_back(llvm::Hi_32(bits));
  }
  return declare(op, operands, /*resultAt=*/1);
}

Words SpirVModule::finish() const {
  Words words{spv::MagicNumber, kSpirV10, /*generator=*/0, bound, /*schema=*/0};
  for (spv::Capability capability : capabilities)
    appendInstruction(words, spv::OpCapability, capability);
  for (const Words &section : sections)
    words.append(section);
  return words;
}

} // namespace tfaot::opencl
