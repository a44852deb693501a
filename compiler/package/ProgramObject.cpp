#include "compiler/package/ProgramObject.h"

#include "compiler/package/BareLayout.h"
#include "compiler/package/Sections.h"
#include "compiler/package/Tensors.h"
#include "targets/cpu/CpuTarget.h"
#include "targets/llvm/Backend.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tfaot {
namespace {

constexpr StringLiteral weightsSymbol = "tfaot_linked_weights";
/// Two cache lines, which is more than any kernel or driver asks.
constexpr uint64_t weightsAlignment = 128;
/// That of the widest scalar in a FlatBuffer.
constexpr uint64_t manifestAlignment = 8;

StringRef driverFor(manifest::BinaryFormat format) {
  switch (format) {
  case manifest::BinaryFormat::Ptx:
  case manifest::BinaryFormat::Cubin:
    return "tfaot_cuda_driver";
  case manifest::BinaryFormat::Hsaco:
    return "tfaot_hsa_driver";
  case manifest::BinaryFormat::Shaders:
    return "tfaot_vulkan_driver";
  default:
    return "tfaot_opencl_driver";
  }
}

uint64_t weightsSize(const PackageContents &contents) {
  uint64_t size = 0;
  for (const manifest::Segment &segment : contents.manifest.weights)
    size = std::max(size, segment.offset() + segment.size());
  for (const WeightPiece &piece : contents.weights)
    size = std::max(size, piece.end());
  return size;
}

/// The runtime is an archive, so a driver that is not named here is not linked.
std::vector<std::string> driverSymbols(const manifest::ManifestT &manifest) {
  std::vector<std::string> symbols;
  if (manifest.cpu_plan)
    symbols.emplace_back("tfaot_cpu_driver");
  // In the order that `auto` tries them.
  using enum manifest::BinaryFormat;
  for (StringRef driver :
       {driverFor(Ptx), driverFor(Hsaco), driverFor(Shaders), driverFor(OpenClC)})
    if (any_of(manifest.gpu_binaries,
               [&](const auto &binary) { return driverFor(binary->format) == driver; }))
      symbols.emplace_back(driver);
  return symbols;
}

/// Without formatting, a message cannot have the values that failed.
std::string withoutValues(StringRef message) {
  std::string text = message.str();
  for (StringRef mark : {"{0}", "{1}"})
    for (size_t at = 0; (at = text.find(mark)) != std::string::npos;)
      text.replace(at, mark.size(), "?");
  return text;
}

class ProgramBuilder {
public:
  ProgramBuilder(Module &module, const PackageContents &contents)
      : module(module), contents(contents), packaging(contents.packaging) {}

  void build() {
    SmallVector<Constant *> fields{
        addManifest(contents.manifest), reserveWeights(weightsSize(contents)),
        hide(table(contents.entrySymbols)), hide(table(contents.cpuKernelSymbols))};
    if (packaging.platform.os == Os::None) {
      // Only `tfaot inspect` reads it, so it is kept out of the firmware.
      cast<GlobalVariable>(fields.front())
          ->setMetadata(LLVMContext::MD_exclude, MDNode::get(module.getContext(), {}));
      fields.erase(fields.begin());
      append_range(fields, bareFields());
    } else {
      define(driversSymbol, table(driverSymbols(contents.manifest)));
    }
    define(programSymbol, ConstantStruct::getAnon(fields));
  }

private:
  GlobalVariable *define(StringRef name, Constant *value) {
    return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                              GlobalValue::ExternalLinkage, value, name);
  }

  Constant *hide(Constant *value) {
    GlobalVariable *global = define("table", value);
    global->setLinkage(GlobalValue::PrivateLinkage);
    return global;
  }

  Constant *addressOf(StringRef symbol) {
    auto *global = module.getOrInsertGlobal(symbol, Type::getInt8Ty(module.getContext()));
    global->setDSOLocal(true);
    return global;
  }

  Constant *word(uint64_t value) const {
    return ConstantInt::get(module.getDataLayout().getIntPtrType(module.getContext()), value);
  }

  /// What `convert` gives for each item, and then a null.
  template <typename Range, typename Convert>
  Constant *table(const Range &items, Convert convert) {
    SmallVector<Constant *> words;
    for (const auto &item : items)
      words.push_back(convert(item));
    words.push_back(word(0));
    return ConstantStruct::getAnon(words);
  }

  Constant *table(ArrayRef<std::string> symbols) {
    return table(symbols, [&](StringRef symbol) { return addressOf(symbol); });
  }

  /// Those of a `bare::Program` from `checks` on.
  SmallVector<Constant *> bareFields() {
    const manifest::ManifestT &manifest = contents.manifest;
    const manifest::StateT none;
    const manifest::StateT &state = manifest.state ? *manifest.state : none;
    auto sizesOf = [&](const auto &tensors) {
      return hide(table(tensors, [&](const auto &tensor) { return word(bytesOf(*tensor)); }));
    };
    auto message = [&](StringRef check) {
      return hide(ConstantDataArray::getString(module.getContext(), withoutValues(check)));
    };
    auto seedInput = [&](const auto &signature) {
      return signature->takes_seed ? word(signature->inputs.size())
                                   : Constant::getAllOnesValue(word(0)->getType());
    };
    BareLayout arena = layOutArena(contents);
    return {hide(table(manifest.checks, message)),
            hide(table(manifest.weights, [&](auto segment) { return word(segment.offset()); })),
            hide(table(manifest.signatures, [&](const auto &s) { return sizesOf(s->outputs); })),
            hide(table(manifest.signatures, seedInput)),
            sizesOf(state.variables),
            hide(table(contents.blocks, [&](uint64_t bytes) { return word(bytes); })),
            word(manifest.signatures.size()),
            word(state.variables.size()),
            word(contents.blocks.size()),
            word(state.initial),
            word(arena.tensors),
            word(arena.workspace),
            word(arena.blocks),
            word(arena.bytes)};
  }

  Constant *addManifest(const manifest::ManifestT &manifest) {
    flatbuffers::FlatBufferBuilder builder;
    manifest::FinishManifestBuffer(builder, manifest::Manifest::Pack(builder, &manifest));
    ArrayRef<uint8_t> bytes(builder.GetBufferPointer(), builder.GetSize());
    GlobalVariable *global =
        define("tfaot_linked_manifest", ConstantDataArray::get(module.getContext(), bytes));
    global->setSection(packaging.platform.os == Os::Windows ? windowsManifestSection
                                                            : manifestSection);
    global->setAlignment(Align(manifestAlignment));
    return global;
  }

  /// A section without contents takes no room in the object. The byte after it, in one of the same
  /// name, makes the linker give both room in its output. The flag "l" keeps them from coming
  /// between code and its data, which must lie within 2 GiB of each other.
  Constant *reserveWeights(uint64_t size) {
    if (packaging.platform.os == Os::Windows)
      return zeroWeights(size);
    bool isStatic = packaging.kind == ArtifactKind::StaticLibrary;
    bool isLarge = packaging.platform.architecture == &kAmd64 && !isStatic;
    module.appendModuleInlineAsm(formatv(R"(
        .section {0}, "{1}", %nobits, unique, 0
        .balign {2}
        .globl {3}
        {3}: .zero {4}
        .section {0}, "{1}", %progbits, unique, 1
        .byte 0)",
                                         isStatic ? staticWeightsSection : weightsSection,
                                         isLarge ? "alR" : "aR", weightsAlignment, weightsSymbol,
                                         size)
                                     .str());
    return addressOf(weightsSymbol);
  }

  Constant *zeroWeights(uint64_t size) {
    Type *bytes = ArrayType::get(Type::getInt8Ty(module.getContext()), size + 1);
    GlobalVariable *global = define(weightsSymbol, Constant::getNullValue(bytes));
    global->setSection(windowsWeightsSection);
    global->setAlignment(Align(weightsAlignment));
    return global;
  }

  Module &module;
  const PackageContents &contents;
  const Packaging &packaging;
};

/// Windows maps no image of 2 GiB, and 32 bits address no larger object. This leaves room for code.
Error checkSize(const PackageContents &contents) {
  constexpr uint64_t maxBytes = uint64_t{1900} << 20;
  const Platform &platform = contents.packaging.platform;
  if (platform.architecture->addressBits == 64 && platform.os != Os::Windows)
    return Error::success();
  uint64_t bytes = weightsSize(contents);
  if (platform.os == Os::None)
    bytes = std::max(bytes, layOutArena(contents).bytes);
  if (bytes <= maxBytes)
    return Error::success();
  return createStringError(formatv("the model needs {0} MiB in one piece, and {1} allows {2}",
                                   bytes >> 20, platform.name(), maxBytes >> 20));
}

/// The runtime would refuse such tensors in every run.
Error checkTensors(const PackageContents &contents) {
  const Platform &platform = contents.packaging.platform;
  if (platform.architecture->addressBits == 64)
    return Error::success();
  auto refuse = [&](const Twine &what, uint64_t bytes) {
    return createStringError(what + " would take " + Twine(bytes >> 20) + " MiB, and " +
                             platform.name() + " addresses under 2 GiB in one piece");
  };
  for (const auto &signature : contents.manifest.signatures)
    for (const auto *tensors : {&signature->inputs, &signature->outputs})
      for (const auto &tensor : *tensors)
        if (!isDynamic(*tensor) && bytesOf(*tensor) > INT32_MAX)
          return refuse("'" + tensor->name + "'", bytesOf(*tensor));
  if (contents.manifest.cpu_plan)
    for (const auto &entry : contents.manifest.cpu_plan->entries)
      for (uint64_t bytes : entry->arena)
        if (bytes > INT32_MAX)
          return refuse("the tensors of a run", bytes);
  return Error::success();
}

} // namespace

Expected<std::string> emitProgramObject(const PackageContents &contents) {
  if (Error error = checkSize(contents))
    return error;
  if (Error error = checkTensors(contents))
    return error;
  const Platform &platform = contents.packaging.platform;
  const CpuTarget &cpu = baselineCpu(*platform.architecture);
  Backend backend(platform.triple(), cpu.processor, cpu.features);
  LLVMContext context;
  Module module("program", context);
  module.setTargetTriple(backend.targetMachine().getTargetTriple());
  module.setDataLayout(backend.targetMachine().createDataLayout());
  ProgramBuilder(module, contents).build();
  return backend.emit(module);
}

} // namespace tfaot
