#include "compiler/package/Package.h"

#include "compiler/package/Artifact.h"
#include "compiler/package/Header.h"
#include "compiler/package/Linking.h"
#include "compiler/package/ProgramObject.h"
#include "compiler/package/RuntimeFiles.h"
#include "compiler/package/Seal.h"
#include "compiler/package/Sections.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tfaot {
namespace {

ErrorOr<uint64_t> findWeights(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return file.getError();
  std::optional<StringRef> section = findSection((*file)->getBuffer(), weightsSections);
  if (!section)
    return std::make_error_code(std::errc::executable_format_error);
  return section->data() - (*file)->getBufferStart();
}

/// Fills the room that the link left, so the weights pass through neither an object nor lld.
std::error_code writeWeights(ArrayRef<WeightPiece> pieces, StringRef path) {
  ErrorOr<uint64_t> start = findWeights(path);
  if (!start)
    return start.getError();
  std::error_code code;
  raw_fd_ostream stream(path, code, sys::fs::CD_OpenExisting, sys::fs::FA_Write, sys::fs::OF_None);
  if (code)
    return code;
  stream.SetBufferSize(1 << 20);
  for (const WeightPiece &piece : pieces) {
    stream.seek(*start + piece.offset);
    for (uint64_t done = 0; done < piece.repeats; ++done)
      stream.write(piece.bytes.data(), piece.bytes.size());
  }
  stream.close();
  code = stream.error();
  stream.clear_error();
  return code;
}

/// The other names by which applications need TensorFlow's libraries. A loader that finds one file
/// under several loads it once.
std::vector<std::string> aliasesOf(const Packaging &packaging, StringRef path) {
  std::vector<std::string> aliases;
  StringRef own = sys::path::filename(path);
  if (packaging.kind != ArtifactKind::LibTensorFlow || packaging.platform.os != Os::Linux ||
      !own.starts_with("libtensorflow"))
    return aliases;
  for (StringRef stem : {"libtensorflow", "libtensorflow_framework", "libtensorflow_cc"})
    for (StringRef ending : {".so", ".so.1", ".so.2"})
      if (own != (stem + ending).str())
        aliases.push_back((path.drop_back(own.size()) + stem + ending).str());
  return aliases;
}

bool isImportLibrary(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  return file && (*file)->getBuffer().contains("__IMPORT_DESCRIPTOR_");
}

} // namespace

Error checkPackaging(const Packaging &packaging, StringRef path) {
  if (!hasRuntime(packaging.platform))
    return createStringError("this tfaot was built without the runtime for " +
                             packaging.platform.name() + "; run tools/setup, and build it again");
  for (const std::string &alias : aliasesOf(packaging, path))
    if (sys::fs::exists(alias) && !isArtifact(alias))
      return cannotWrite(alias, "the library goes by that name too, and tfaot did not write it");
  if (!packaging.hasHeader())
    return Error::success();
  std::string header = companionPath(path, "h");
  if (sys::fs::is_regular_file(header) && !isGeneratedHeader(header))
    return cannotWrite(header, "the library's header would replace it, and tfaot did not write it");
  std::string imports = companionPath(path, "lib");
  if (packaging.platform.os == Os::Windows && sys::fs::is_regular_file(imports) &&
      !isImportLibrary(imports))
    return cannotWrite(imports, "the DLL's import library would replace it, and it is none");
  return Error::success();
}

Error writeArtifact(const PackageContents &contents, StringRef path) {
  const Packaging &packaging = contents.packaging;
  Expected<std::string> program = emitProgramObject(contents);
  if (!program)
    return program.takeError();
  auto *link = packaging.kind == ArtifactKind::StaticLibrary ? linkStaticLibrary
               : packaging.platform.os == Os::Windows        ? linkForWindows
                                                             : linkForLinux;
  OutputFiles files;
  Expected<std::string> staged = link(contents, *program, path, files);
  if (!staged)
    return staged.takeError();
  if (std::error_code code = writeWeights(contents.weights, *staged))
    return cannotWrite(path, code.message());
  if (packaging.kind == ArtifactKind::Executable)
    if (std::error_code code = sealExecutable(*staged))
      return cannotWrite(path, code.message());
  for (const std::string &alias : aliasesOf(packaging, path))
    if (Error error = files.stageLink(alias, sys::path::filename(path)))
      return error;
  if (packaging.hasHeader())
    if (Error error = files.stage(companionPath(path, "h"), generateHeader(contents)).takeError())
      return error;
  return files.commit();
}

} // namespace tfaot
