// Runs ptxas, the one outside program that tfaot uses.

#include "targets/nvptx/EmitPtx.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <thread>

using namespace llvm;

namespace {

/// A temporary file that is removed with this object.
class ScratchFile {
public:
  ~ScratchFile() { sys::DontRemoveFileOnSignal(name); }

  Error create(StringRef suffix, StringRef contents = "") {
    int descriptor = 0;
    if (std::error_code code = sys::fs::createTemporaryFile("tfaot", suffix, descriptor, name))
      return createStringError("cannot make a temporary file: " + code.message());
    remover.setFile(name);
    sys::RemoveFileOnSignal(name);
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

/// ptxas takes a few seconds for a megabyte, so only a hang takes this long.
std::chrono::seconds patienceFor(StringRef ptx) {
  size_t seconds = 60 + ptx.size() / 10'000;
  if (std::optional<std::string> setting = sys::Process::GetEnv("TFAOT_PTXAS_SECONDS"))
    StringRef(*setting).getAsInteger(10, seconds);
  return std::chrono::seconds(seconds);
}

/// Returns whether it succeeded. LLVM's own time limit is an alarm, which threads would share.
bool await(const sys::ProcessInfo &process, std::chrono::seconds patience, std::string &problem) {
  using Clock = std::chrono::steady_clock;
  for (auto deadline = Clock::now() + patience; Clock::now() < deadline;) {
    sys::ProcessInfo ended = sys::Wait(process, /*SecondsToWait=*/0, &problem);
    if (ended.Pid != sys::ProcessInfo::InvalidPid)
      return ended.ReturnCode == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  kill(process.Pid, SIGKILL);
  sys::Wait(process, /*SecondsToWait=*/std::nullopt);
  problem = "it did not finish in " + std::to_string(patience.count()) +
            " s, which TFAOT_PTXAS_SECONDS can raise";
  return false;
}

void findSpills(StringRef warnings, llvm::StringSet<> &spilling) {
  while (!(warnings = warnings.split("spilled to local memory in function '").second).empty())
    spilling.insert(warnings.split('\'').first);
}

} // namespace

Expected<std::string> tfaot::assemblePtx(StringRef ptx, const GpuTarget &target, StringRef ptxas,
                                         llvm::StringSet<> &spilling) {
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
  sys::ProcessInfo process =
      sys::ExecuteNoWait(ptxas,
                         {ptxas, "--gpu-name", target.name, "--output-file", cubin.path(),
                          "--warn-on-spills", source.path()},
                         /*Env=*/std::nullopt, /*Redirects=*/{StringRef(), log.path(), log.path()},
                         /*MemoryLimit=*/0, &problem);
  if (process.Pid != sys::ProcessInfo::InvalidPid && await(process, patienceFor(ptx), problem)) {
    std::string code = cubin.read();
    if (code.starts_with("\177ELF")) {
      findSpills(log.read(), spilling);
      return code;
    }
    if (!code.empty())
      problem = "what it wrote is not a cubin";
  }
  std::string messages = log.read();
  // ptxas exits with the same status for every failure.
  if (StringRef(messages).contains("is not defined for option 'gpu-name'"))
    return "";
  if (problem.empty())
    problem = StringRef(messages).split('\n').first;
  return createStringError(ptxas + " made no cubin for " + target.name +
                           (problem.empty() ? "" : ": " + problem) +
                           "; if it works otherwise, this is a bug in tfaot, so please report it; "
                           "--ptxas=none carries PTX alone");
}
