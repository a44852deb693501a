// Reads back from a code object what its kernels ask of the runtime.

#include "targets/amdgpu/EmitCodeObject.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

// LLVM has just written the object, so reading it cannot fail.

static Error checkSymbols(const object::ELF64LEObjectFile &file) {
  for (const object::ELFSymbolRef &symbol : file.symbols())
    if (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined)
      return createStringError("it needs the undefined symbol " + cantFail(symbol.getName()));
  return Error::success();
}

static StringRef metadataOf(const object::ELF64LEFile &file) {
  StringRef metadata;
  for (const auto &section : cantFail(file.sections())) {
    if (section.sh_type != ELF::SHT_NOTE)
      continue;
    Error error = Error::success();
    for (const auto &note : file.notes(section, error))
      if (note.getType() == ELF::NT_AMDGPU_METADATA)
        metadata = note.getDescAsStringRef(section.sh_addralign);
    cantFail(std::move(error));
  }
  return metadata;
}

static uint64_t scratchBytesOf(msgpack::MapDocNode &kernel) {
  return kernel[".private_segment_fixed_size"].getUInt();
}

static Error checkKernel(msgpack::MapDocNode &kernel) {
  StringRef name = kernel[".name"].getString();
  if (uint64_t bytes = scratchBytesOf(kernel))
    return createStringError("kernel " + name + " needs " + Twine(bytes) +
                             " bytes of scratch memory");
  for (msgpack::DocNode &argument : kernel[".args"].getArray(/*Convert=*/true))
    if (StringRef kind = argument.getMap()[".value_kind"].getString(); kind.starts_with("hidden"))
      return createStringError("kernel " + name + " has the argument " + kind);
  return Error::success();
}

static object::ELF64LEObjectFile fileOf(StringRef object) {
  return cantFail(object::ELF64LEObjectFile::create(MemoryBufferRef(object, "code object")));
}

static Error forEachKernel(StringRef object,
                           llvm::function_ref<Error(msgpack::MapDocNode &)> visit) {
  msgpack::Document metadata;
  if (!metadata.readFromBlob(metadataOf(fileOf(object).getELFFile()), /*Multi=*/false))
    return createStringError("it has no metadata");
  for (msgpack::DocNode &kernel : metadata.getRoot().getMap()["amdhsa.kernels"].getArray())
    if (Error error = visit(kernel.getMap()))
      return error;
  return Error::success();
}

Error tfaot::checkSelfContained(StringRef object) {
  if (Error error = checkSymbols(fileOf(object)))
    return error;
  return forEachKernel(object, checkKernel);
}

llvm::StringSet<> tfaot::kernelsThatSpill(StringRef object) {
  llvm::StringSet<> names;
  cantFail(forEachKernel(object, [&](msgpack::MapDocNode &kernel) {
    if (scratchBytesOf(kernel) > 0 || kernel[".sgpr_spill_count"].getUInt() > 0)
      names.insert(kernel[".name"].getString());
    return Error::success();
  }));
  return names;
}
