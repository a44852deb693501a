// The module's version is 0, so operands are absolute numbers, and no record is abbreviated. Values
// are numbered in the order: variables, functions, constants; then each function's own.

#include "targets/opencl/OldBitcode.h"

#include "targets/opencl/TypedPointers.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace tfaot::opencl {
namespace {

using namespace llvm::bitc;
using llvm::cast;
using llvm::dyn_cast;
using llvm::Instruction;

using Fields = llvm::SmallVector<uint64_t>;
struct Record {
  unsigned code;
  Fields fields;
};

constexpr unsigned kAbbreviationBits = 3;
constexpr uint64_t kInternalLinkage = 3;
// The bits of an old attribute record, and the place that stands for the function itself.
constexpr uint64_t kNoUnwind = 1 << 5, kNoAlias = 1 << 6, kReadNone = 1 << 9;
constexpr uint64_t kWholeFunction = UINT32_MAX;

Fields characters(llvm::StringRef text, Fields fields = {}) {
  llvm::append_range(fields, text.bytes());
  return fields;
}

uint64_t binaryCode(unsigned opcode) {
  constexpr std::pair<unsigned, BinaryOpcodes> kCodes[] = {
      {Instruction::Add, BINOP_ADD},   {Instruction::FAdd, BINOP_ADD},
      {Instruction::Sub, BINOP_SUB},   {Instruction::FSub, BINOP_SUB},
      {Instruction::Mul, BINOP_MUL},   {Instruction::FMul, BINOP_MUL},
      {Instruction::UDiv, BINOP_UDIV}, {Instruction::SDiv, BINOP_SDIV},
      {Instruction::FDiv, BINOP_SDIV}, {Instruction::URem, BINOP_UREM},
      {Instruction::SRem, BINOP_SREM}, {Instruction::FRem, BINOP_SREM},
      {Instruction::Shl, BINOP_SHL},   {Instruction::LShr, BINOP_LSHR},
      {Instruction::AShr, BINOP_ASHR}, {Instruction::And, BINOP_AND},
      {Instruction::Or, BINOP_OR},     {Instruction::Xor, BINOP_XOR}};
  return std::ranges::find(kCodes, opcode, &std::pair<unsigned, BinaryOpcodes>::first)->second;
}

uint64_t castCode(unsigned opcode) {
  // In the order of `CastOpcodes`.
  constexpr unsigned kCasts[] = {
      Instruction::Trunc,  Instruction::ZExt,     Instruction::SExt,     Instruction::FPToUI,
      Instruction::FPToSI, Instruction::UIToFP,   Instruction::SIToFP,   Instruction::FPTrunc,
      Instruction::FPExt,  Instruction::PtrToInt, Instruction::IntToPtr, Instruction::BitCast};
  return llvm::find(kCasts, opcode) - kCasts;
}

/// Makes the records of each block first, since doing so discovers the types and the constants.
class BitcodeWriter {
public:
  explicit BitcodeWriter(llvm::Module &module) : module(module), pointers(module), stream(bytes) {}
  std::string write(llvm::StringRef triple, llvm::StringRef dataLayout);

private:
  uint64_t typeNumber(FullType type);
  uint64_t typeNumberOf(const llvm::Value *value) { return typeNumber(pointers.typeOf(value)); }
  Record describeType(FullType full);
  void numberGlobals();
  void addConstant(const llvm::Constant *constant);
  uint64_t addMetadata(const llvm::Metadata *node);
  std::vector<Record> declarations();
  uint64_t attributesOf(const llvm::Function &function);
  std::vector<Record> body(const llvm::Function &function);
  Record describe(const Instruction &op);
  void emit(llvm::ArrayRef<Record> records);
  void emitBlock(unsigned block, llvm::ArrayRef<Record> records);

  llvm::Module &module;
  TypedPointers pointers;
  llvm::SmallVector<char, 0> bytes;
  llvm::BitstreamWriter stream;

  llvm::DenseMap<FullType, uint64_t> typeNumbers;
  /// Blocks have numbers of their own, which are kept here too.
  llvm::DenseMap<const llvm::Value *, uint64_t> numbers;
  uint64_t globalCount = 0;
  llvm::DenseMap<const llvm::Metadata *, uint64_t> metadataNumbers;
  llvm::DenseMap<const llvm::Function *, uint64_t> attributeNumbers;
  std::vector<Record> types, constants, metadata, attributes;
};

uint64_t BitcodeWriter::typeNumber(FullType type) {
  if (auto known = typeNumbers.find(type); known != typeNumbers.end())
    return known->second;
  Record record = describeType(type);
  types.push_back(record);
  return typeNumbers[type] = types.size() - 1;
}

Record BitcodeWriter::describeType(FullType full) {
  auto [type, pointee] = full;
  auto part = [&](llvm::Type *inner) {
    return typeNumber(
        {inner, inner->isPointerTy() ? llvm::Type::getInt8Ty(type->getContext()) : nullptr});
  };
  switch (type->getTypeID()) {
  case llvm::Type::VoidTyID:
    return {TYPE_CODE_VOID};
  case llvm::Type::FloatTyID:
    return {TYPE_CODE_FLOAT};
  case llvm::Type::DoubleTyID:
    return {TYPE_CODE_DOUBLE};
  case llvm::Type::MetadataTyID:
    return {TYPE_CODE_METADATA};
  case llvm::Type::IntegerTyID:
    return {TYPE_CODE_INTEGER, {type->getIntegerBitWidth()}};
  case llvm::Type::PointerTyID:
    return {TYPE_CODE_POINTER, {part(pointee), type->getPointerAddressSpace()}};
  case llvm::Type::ArrayTyID:
    return {TYPE_CODE_ARRAY, {type->getArrayNumElements(), part(type->getArrayElementType())}};
  case llvm::Type::FixedVectorTyID:
    return {TYPE_CODE_VECTOR,
            {cast<llvm::FixedVectorType>(type)->getNumElements(), part(type->getScalarType())}};
  case llvm::Type::FunctionTyID: {
    Record record{TYPE_CODE_FUNCTION, {/*isVariadic=*/0}};
    llvm::append_range(record.fields, llvm::map_range(type->subtypes(), part));
    return record;
  }
  default:
    llvm::report_fatal_error("SPIR has no such type");
  }
}

void BitcodeWriter::addConstant(const llvm::Constant *constant) {
  if (numbers.contains(constant))
    return;
  Record record{CST_CODE_UNDEF};
  if (constant->isNullValue()) {
    record = {CST_CODE_NULL};
  } else if (auto *vector = dyn_cast<llvm::FixedVectorType>(constant->getType());
             vector && !llvm::isa<llvm::UndefValue>(constant)) {
    record = {CST_CODE_AGGREGATE};
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      addConstant(constant->getAggregateElement(lane));
      record.fields.push_back(numbers.at(constant->getAggregateElement(lane)));
    }
  } else if (const auto *integer = dyn_cast<llvm::ConstantInt>(constant)) {
    // The sign goes in the lowest bit.
    auto bits = static_cast<uint64_t>(integer->getSExtValue());
    record = {CST_CODE_INTEGER, {integer->isNegative() ? -bits << 1 | 1 : bits << 1}};
  } else if (const auto *real = dyn_cast<llvm::ConstantFP>(constant)) {
    record = {CST_CODE_FLOAT, {real->getValue().bitcastToAPInt().getZExtValue()}};
  }
  constants.push_back({CST_CODE_SETTYPE, {typeNumberOf(constant)}});
  constants.push_back(record);
  numbers[constant] = globalCount++;
}

uint64_t BitcodeWriter::addMetadata(const llvm::Metadata *node) {
  if (auto known = metadataNumbers.find(node); known != metadataNumbers.end())
    return known->second;
  Record record{METADATA_OLD_NODE};
  if (const auto *text = dyn_cast<llvm::MDString>(node))
    record = {METADATA_STRING_OLD, characters(text->getString())};
  else
    for (const llvm::Metadata *part : cast<llvm::MDNode>(node)->operands()) {
      if (const auto *wrapped = dyn_cast<llvm::ConstantAsMetadata>(part)) {
        addConstant(wrapped->getValue());
        record.fields.append({typeNumberOf(wrapped->getValue()), numbers.at(wrapped->getValue())});
      } else {
        llvm::Type *type = llvm::Type::getMetadataTy(module.getContext());
        record.fields.append({typeNumber({type, nullptr}), addMetadata(part)});
      }
    }
  metadata.push_back(record);
  return metadataNumbers.try_emplace(node, metadataNumbers.size()).first->second;
}

void BitcodeWriter::numberGlobals() {
  for (const llvm::GlobalObject &global :
       llvm::concat<llvm::GlobalObject>(module.globals(), module))
    numbers[&global] = globalCount++;
  for (const llvm::GlobalVariable &array : module.globals())
    addConstant(array.getInitializer());
  for (llvm::Function &function : module) {
    for (Instruction &op : llvm::instructions(function)) {
      // A lane's number had to be an i32.
      if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(op)) {
        llvm::Use &lane = op.getOperandUse(op.getNumOperands() - 1);
        lane.set(llvm::ConstantInt::get(llvm::Type::getInt32Ty(op.getContext()),
                                        cast<llvm::ConstantInt>(lane)->getZExtValue()));
      }
      for (llvm::Value *operand : op.operand_values())
        if (auto *constant = dyn_cast<llvm::Constant>(operand))
          addConstant(constant);
    }
  }
  for (const llvm::NamedMDNode &named : module.named_metadata()) {
    Record list{METADATA_NAMED_NODE};
    for (const llvm::MDNode *node : named.operands())
      list.fields.push_back(addMetadata(node));
    metadata.push_back({METADATA_NAME, characters(named.getName())});
    metadata.push_back(list);
  }
}

uint64_t BitcodeWriter::attributesOf(const llvm::Function &function) {
  auto [entry, isNew] = attributeNumbers.try_emplace(&function, attributes.size() + 1);
  if (isNew) {
    Fields &fields = attributes.emplace_back(PARAMATTR_CODE_ENTRY_OLD).fields;
    for (const llvm::Argument &parameter : function.args())
      if (parameter.hasNoAliasAttr())
        fields.append({parameter.getArgNo() + 1, kNoAlias});
    fields.append({kWholeFunction, kNoUnwind | (function.doesNotAccessMemory() ? kReadNone : 0)});
  }
  return entry->second;
}

std::vector<Record> BitcodeWriter::declarations() {
  std::vector<Record> records;
  for (const llvm::GlobalVariable &array : module.globals())
    records.push_back(
        {MODULE_CODE_GLOBALVAR,
         {typeNumberOf(&array), /*isConstant=*/0, numbers.at(array.getInitializer()) + 1,
          kInternalLinkage, encode(array.getAlign()), /*section=*/0}});
  for (const llvm::Function &function : module)
    records.push_back({MODULE_CODE_FUNCTION,
                       {typeNumberOf(&function), function.getCallingConv(),
                        function.isDeclaration(), /*linkage=*/0, attributesOf(function),
                        /*alignment=*/0, /*section=*/0, /*visibility=*/0}});
  return records;
}

/// Only a phi refers to a later value, so no operand needs its type beside it.
Record BitcodeWriter::describe(const Instruction &op) {
  Fields in = llvm::map_to_vector<6>(op.operand_values(),
                                     [&](const llvm::Value *x) { return numbers.at(x); });
  if (op.isBinaryOp())
    return {FUNC_CODE_INST_BINOP, {in[0], in[1], binaryCode(op.getOpcode())}};
  if (op.isCast())
    return {FUNC_CODE_INST_CAST, {in[0], typeNumberOf(&op), castCode(op.getOpcode())}};
  switch (op.getOpcode()) {
  case Instruction::ICmp:
  case Instruction::FCmp:
    return {FUNC_CODE_INST_CMP2, {in[0], in[1], cast<llvm::CmpInst>(op).getPredicate()}};
  case Instruction::Select:
    return {FUNC_CODE_INST_VSELECT, {in[1], in[2], in[0]}};
  case Instruction::ExtractElement:
    return {FUNC_CODE_INST_EXTRACTELT, in};
  case Instruction::InsertElement:
    return {FUNC_CODE_INST_INSERTELT, in};
  case Instruction::GetElementPtr:
    return {FUNC_CODE_INST_GEP_OLD, in};
  case Instruction::Load:
    return {FUNC_CODE_INST_LOAD, {in[0], encode(getLoadStoreAlignment(&op)), /*isVolatile=*/0}};
  case Instruction::Store:
    return {FUNC_CODE_INST_STORE_OLD,
            {in[1], in[0], encode(getLoadStoreAlignment(&op)), /*isVolatile=*/0}};
  case Instruction::Call: {
    const llvm::Function &callee = *cast<llvm::CallInst>(op).getCalledFunction();
    Fields fields{attributesOf(callee), callee.getCallingConv() << 1, in.pop_back_val()};
    fields.append(in);
    return {FUNC_CODE_INST_CALL, fields};
  }
  case Instruction::PHI: {
    Fields fields{typeNumberOf(&op)};
    for (auto [value, block] : llvm::zip_equal(in, cast<llvm::PHINode>(op).blocks()))
      fields.append({value, numbers.at(block)});
    return {FUNC_CODE_INST_PHI, fields};
  }
  case Instruction::Br:
    // The operands are the condition, and the targets if false and if true.
    return {FUNC_CODE_INST_BR, llvm::to_vector_of<uint64_t>(llvm::reverse(in))};
  case Instruction::Ret:
    return {FUNC_CODE_INST_RET};
  case Instruction::Unreachable:
    return {FUNC_CODE_INST_UNREACHABLE};
  default:
    llvm::report_fatal_error(llvm::Twine("SPIR has no ") + op.getOpcodeName());
  }
}

std::vector<Record> BitcodeWriter::body(const llvm::Function &function) {
  uint64_t next = globalCount;
  for (const llvm::Argument &parameter : function.args())
    numbers[&parameter] = next++;
  for (auto [number, block] : llvm::enumerate(function))
    numbers[&block] = number;
  for (const Instruction &op : llvm::instructions(function)) {
    // The reader infers a result's type, but it has to be in the table.
    typeNumberOf(&op);
    if (!op.getType()->isVoidTy())
      numbers[&op] = next++;
  }
  std::vector<Record> records{{FUNC_CODE_DECLAREBLOCKS, {function.size()}}};
  for (const Instruction &op : llvm::instructions(function))
    records.push_back(describe(op));
  return records;
}

void BitcodeWriter::emit(llvm::ArrayRef<Record> records) {
  for (const Record &record : records)
    stream.EmitRecord(record.code, record.fields);
}

void BitcodeWriter::emitBlock(unsigned block, llvm::ArrayRef<Record> records) {
  stream.EnterSubblock(block, kAbbreviationBits);
  emit(records);
  stream.ExitBlock();
}

std::string BitcodeWriter::write(llvm::StringRef triple, llvm::StringRef dataLayout) {
  numberGlobals();
  std::vector<Record> declared = declarations();
  std::vector<Record> names;
  for (const llvm::GlobalObject &global : module.global_objects())
    names.push_back({VST_CODE_ENTRY, characters(global.getName(), {numbers.at(&global)})});
  std::vector<std::vector<Record>> bodies;
  for (const llvm::Function &function : module)
    if (!function.isDeclaration())
      bodies.push_back(body(function));
  types.insert(types.begin(), {TYPE_CODE_NUMENTRY, {types.size()}});

  for (uint8_t byte : llvm::StringRef("BC\xC0\xDE").bytes())
    stream.Emit(byte, 8);
  stream.EnterSubblock(MODULE_BLOCK_ID, kAbbreviationBits);
  emit(Record{MODULE_CODE_VERSION, {0}});
  emitBlock(PARAMATTR_BLOCK_ID, attributes);
  emitBlock(TYPE_BLOCK_ID_NEW, types);
  emit(
      {{MODULE_CODE_TRIPLE, characters(triple)}, {MODULE_CODE_DATALAYOUT, characters(dataLayout)}});
  emit(declared);
  emitBlock(CONSTANTS_BLOCK_ID, constants);
  emitBlock(METADATA_BLOCK_ID, metadata);
  emitBlock(VALUE_SYMTAB_BLOCK_ID, names);
  for (const std::vector<Record> &records : bodies)
    emitBlock(FUNCTION_BLOCK_ID, records);
  stream.ExitBlock();
  return {bytes.begin(), bytes.end()};
}

} // namespace

std::string writeOldBitcode(llvm::Module &module, llvm::StringRef triple,
                            llvm::StringRef dataLayout) {
  return BitcodeWriter(module).write(triple, dataLayout);
}

} // namespace tfaot::opencl
