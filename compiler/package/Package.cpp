#include "compiler/package/Package.h"

#include "compiler/package/Lld.h"
#include "compiler/package/ProgramObject.h"
#include "compiler/package/RuntimeFiles.h"
#include "compiler/package/Sections.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tfaot {
namespace {

constexpr const char *executableFlags[] = {
    "-pie",
    "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
    "--as-needed",
    "--gc-sections",
    "--eh-frame-hdr",
    "--hash-style=both",
    "-znow",
    // The loader then places the file so that the system can map its weights with huge pages.
    "-zmax-page-size=0x200000",
    "-znoexecstack",
    // A full disk is then an error, where writing to a mapping would raise a signal.
    "--no-mmap-output-file",
};

Error cannotWrite(StringRef path, const Twine &reason) {
  return createStringError("cannot write '" + path + "': " + reason +
                           "; choose another path with -o");
}

Error linkExecutable(const PackageContents &contents, StringRef path) {
  Expected<std::string> program = emitProgramObject(contents);
  if (!program)
    return program.takeError();
  Link link;
  link.addInput("program.o", *program);
  for (auto [index, object] : enumerate(contents.objects))
    link.addInput("code" + Twine(index) + ".o", object);
  for (const RuntimeFile &file : runtimeFiles())
    link.addInput(file.name, toStringRef(ArrayRef(file.bytes.data(), file.bytes.size())));
  return link.writeFile(executableFlags, path);
}

ErrorOr<uint64_t> findWeights(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return file.getError();
  std::optional<StringRef> section = findSection((*file)->getBuffer(), weightsSection);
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
  for (const WeightPiece &piece : pieces) {
    stream.seek(*start + piece.offset);
    stream.write(piece.bytes.data(), piece.bytes.size());
  }
  stream.close();
  code = stream.error();
  stream.clear_error();
  return code;
}

} // namespace

Error writeExecutable(const PackageContents &contents, StringRef path) {
  // Renaming over a device or a pipe would destroy it.
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path))
    return cannotWrite(path, "it is not a regular file");

  SmallString<128> temporary;
  SmallString<128> pattern(sys::path::parent_path(path));
  sys::path::append(pattern, ".tfaot-%%%%%%%%");
  if (std::error_code code = sys::fs::createUniqueFile(pattern, temporary))
    return cannotWrite(path, code.message());
  sys::RemoveFileOnSignal(temporary);
  scope_exit removeTemporary([&] {
    std::ignore = sys::fs::remove(temporary);
    sys::DontRemoveFileOnSignal(temporary);
  });

  if (Error error = linkExecutable(contents, temporary))
    return error;
  std::error_code code = writeWeights(contents.weights, temporary);
  if (!code)
    code = sys::fs::rename(temporary, path);
  return code ? cannotWrite(path, code.message()) : Error::success();
}

} // namespace tfaot
