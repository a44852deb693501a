// Runs ptxas, the one outside program that tfaot uses.

#include "targets/nvptx/EmitPtx.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace {

/// A temporary file that is removed with this object.
class ScratchFile {
public:
  Error create(StringRef suffix, StringRef contents = "") {
    int descriptor = 0;
    if (std::error_code code = sys::fs::createTemporaryFile("tfaot", suffix, descriptor, name))
      return createStringError("cannot make a temporary file: " + code.message());
    remover.setFile(name);
    raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    stream << contents;
    stream.close();
    std::error_code code = stream.error();
    stream.clear_error();
    return code ? createFileError(name, code) : Error::success();
  }

  StringRef path() const { return name; }

  /// Empty if it cannot be read.
  std::string read() const {
    ErrorOr<std::unique_ptr<MemoryBuffer>> buffer = MemoryBuffer::getFile(name);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

private:
  SmallString<128> name;
  FileRemover remover;
};

} // namespace

Expected<std::string> tfaot::assemblePtx(StringRef ptx, const GpuTarget &target, StringRef ptxas) {
  ScratchFile source;
  ScratchFile cubin;
  ScratchFile log;
  if (Error error = source.create("ptx", ptx))
    return error;
  if (Error error = cubin.create("cubin"))
    return error;
  if (Error error = log.create("log"))
    return error;

  std::string problem;
  int status = sys::ExecuteAndWait(
      ptxas, {ptxas, "--gpu-name", target.name, "--output-file", cubin.path(), source.path()},
      /*Env=*/std::nullopt, /*Redirects=*/{StringRef(), log.path(), log.path()},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  if (std::string code = cubin.read(); status == 0 && !code.empty())
    return code;
  std::string messages = log.read();
  if (StringRef(messages).contains("is not defined for option 'gpu-name'"))
    return "";
  if (problem.empty())
    problem = StringRef(messages).split('\n').first;
  return createStringError(ptxas + " made no cubin for " + target.name +
                           (problem.empty() ? "" : ": " + problem) +
                           "; if it works otherwise, this is a bug in tfaot, so please report it; "
                           "--ptxas=none carries PTX alone");
}
