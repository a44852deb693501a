#include "compiler/package/ProgramObject.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace tfaot {
namespace {

constexpr StringLiteral hostTriple = "x86_64-unknown-linux-gnu";
constexpr StringLiteral weightsSymbol = "tfaot_linked_weights";
/// A page, which is more than any kernel or driver asks.
constexpr uint64_t weightsAlignment = 4096;
/// That of the widest scalar in a FlatBuffer.
constexpr uint64_t manifestAlignment = 8;

StringRef driverFor(manifest::BinaryFormat format) {
  switch (format) {
  case manifest::BinaryFormat::Ptx:
  case manifest::BinaryFormat::Cubin:
    return "tfaot_cuda_driver";
  case manifest::BinaryFormat::Hsaco:
    return "tfaot_hsa_driver";
  default:
    return "tfaot_opencl_driver";
  }
}

uint64_t weightsSize(const PackageContents &contents) {
  uint64_t size = 0;
  for (const manifest::Segment &segment : contents.manifest.weights)
    size = std::max(size, segment.offset() + segment.size());
  for (const WeightPiece &piece : contents.weights)
    size = std::max(size, piece.offset + piece.bytes.size());
  return size;
}

/// The runtime is an archive, so a driver that is not named here is not linked.
std::vector<std::string> driverSymbols(const manifest::ManifestT &manifest) {
  std::vector<std::string> symbols;
  if (manifest.cpu_plan)
    symbols.emplace_back("tfaot_cpu_driver");
  // In the order that `auto` tries them.
  using enum manifest::BinaryFormat;
  for (StringRef driver : {driverFor(Ptx), driverFor(Hsaco), driverFor(OpenClC)})
    if (any_of(manifest.gpu_binaries,
               [&](const auto &binary) { return driverFor(binary->format) == driver; }))
      symbols.emplace_back(driver);
  return symbols;
}

class ProgramBuilder {
public:
  explicit ProgramBuilder(Module &module) : module(module) {}

  void build(const PackageContents &contents) {
    Constant *fields[] = {addManifest(contents.manifest), reserveWeights(weightsSize(contents)),
                          define("tfaot_linked_entries", table(contents.entrySymbols)),
                          define("tfaot_linked_cpu_kernels", table(contents.cpuKernelSymbols))};
    define("tfaot_linked_program", ConstantStruct::getAnon(fields));
    define("tfaot_linked_drivers", table(driverSymbols(contents.manifest)));
  }

private:
  GlobalVariable *define(StringRef name, Constant *value) {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::ExternalLinkage, value, name);
  }

  Constant *addressOf(StringRef symbol) {
    return module.getOrInsertGlobal(symbol, Type::getInt8Ty(module.getContext()));
  }

  /// The addresses of `symbols`, then a null.
  Constant *table(ArrayRef<std::string> symbols) {
    PointerType *pointer = PointerType::getUnqual(module.getContext());
    SmallVector<Constant *> addresses;
    for (StringRef symbol : symbols)
      addresses.push_back(addressOf(symbol));
    addresses.push_back(ConstantPointerNull::get(pointer));
    return ConstantArray::get(ArrayType::get(pointer, addresses.size()), addresses);
  }

  Constant *addManifest(const manifest::ManifestT &manifest) {
    flatbuffers::FlatBufferBuilder builder;
    manifest::FinishManifestBuffer(builder, manifest::Manifest::Pack(builder, &manifest));
    ArrayRef<uint8_t> bytes(builder.GetBufferPointer(), builder.GetSize());
    GlobalVariable *global =
        define("tfaot_linked_manifest", ConstantDataArray::get(module.getContext(), bytes));
    global->setSection(manifestSection);
    global->setAlignment(Align(manifestAlignment));
    return global;
  }

  /// A section without contents takes no room in the object. The byte after it, in one of the same
  /// name, makes the linker give both room in its output. The flag "l" keeps them from coming
  /// between code and its data, which must lie within 2 GiB of each other.
  Constant *reserveWeights(uint64_t size) {
    module.appendModuleInlineAsm(formatv(R"(
        .section {0}, "alR", @nobits, unique, 0
        .balign {1}
        .globl {2}
        {2}: .zero {3}
        .section {0}, "alR", @progbits, unique, 1
        .byte 0)",
                                         weightsSection, weightsAlignment, weightsSymbol, size)
                                     .str());
    return addressOf(weightsSymbol);
  }

  Module &module;
};

Expected<std::unique_ptr<TargetMachine>> createHostMachine() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmParser();
  LLVMInitializeX86AsmPrinter();
  Triple triple(hostTriple);
  std::string message;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, message);
  if (!target)
    return createStringError(message);
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "", "", TargetOptions(), Reloc::PIC_));
}

} // namespace

Expected<std::string> emitProgramObject(const PackageContents &contents) {
  Expected<std::unique_ptr<TargetMachine>> machine = createHostMachine();
  if (!machine)
    return machine.takeError();
  LLVMContext context;
  Module module("program", context);
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  ProgramBuilder(module).build(contents);

  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  if ((*machine)->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile))
    return createStringError("this LLVM cannot write objects for " + hostTriple);
  passes.run(module);
  return std::string(object);
}

} // namespace tfaot
