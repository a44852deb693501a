#include "compiler/lowering/OpTable.h"
#include "compiler/package/Artifact.h"
#include "targets/TargetList.h"
#include "tools/tfaot/Commands.h"
#include "tools/tfaot/Version.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Signals.h"

#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace llvm;
using namespace tfaot;
using Command = CommandLine::Command;

constexpr int kRefused = 1;
constexpr int kWrongUsage = 2;
constexpr int kBug = 70;

[[noreturn]] static void die(int status, const char *message, const char *detail = "") {
  errs() << "error: " << message << detail << "\n";
  sys::RunInterruptHandlers();
  std::_Exit(status);
}

/// Whatever goes wrong, tfaot ends with a sentence and a status, and removes its temporary files.
static void catchFailures(const char *program) {
  static constexpr const char *kBugMessage = "this is a bug in tfaot; please report it: ";
  sys::SetOneShotPipeSignalFunction([] { std::_Exit(kRefused); });
  sys::PrintStackTraceOnErrorSignal(program);
  sys::AddSignalHandler([](void *) { die(kBug, kBugMessage, "it crashed"); }, nullptr);
  // A write past the limit on file size then fails, as it would on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  install_fatal_error_handler([](void *, const char *reason, bool isInternal) {
    // lld reports a write that failed as a fatal error that is not internal.
    if (!isInternal)
      die(kRefused, reason);
    die(kBug, kBugMessage, reason);
  });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { die(kRefused, "out of memory"); });
  install_out_of_memory_new_handler();
}

static Error runExtract(const CommandLine &line) {
  Expected<manifest::ManifestT> manifest = readManifest(line.file);
  if (!manifest)
    return manifest.takeError();
  if (manifest->gpu_binaries.empty())
    return createStringError("'" + line.file + "' carries no GPU binary");
  if (Error error = extractBinaries(*manifest, line.output))
    return error;
  for (const auto &binary : manifest->gpu_binaries)
    outs() << line.output << "/" << binaryFileName(*binary) << "\n";
  return Error::success();
}

static void listOps(bool asJson) {
  const OpTable &ops = OpTable::get();
  json::Object families;
  for (const std::string &kind : ops.kinds())
    families[kind] = ops.find(kind)->family;
  if (asJson)
    outs() << formatv("{0:2}\n", json::Value(std::move(families)));
  else
    outs() << join(ops.kinds(), "\n") << "\n";
}

static Error run(const CommandLine &line, StringRef self) {
  switch (line.command) {
  case Command::Compile:
  case Command::Tune:
    return runCompile(line, self);
  case Command::Inspect:
    return runInspect(line);
  case Command::Extract:
    return runExtract(line);
  case Command::Targets:
    for (const TargetName &target : targetNames())
      outs() << formatv("{0,-14} {1}\n", target.name, target.meaning);
    break;
  case Command::Ops:
    listOps(line.json);
    break;
  case Command::Help:
    outs() << CommandLine::usage();
    break;
  case Command::Version:
    outs() << "tfaot " TFAOT_VERSION "\n";
    break;
  }
  return Error::success();
}

static int fail(int status, Error error) {
  errs() << "error: " << toString(std::move(error)) << "\n";
  return status;
}

/// Weights are freed as they change form. glibc would learn to keep such blocks in its heap, where
/// they are too small for the next form.
static void returnLargeBlocksAtOnce() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

int main(int argc, const char **argv) {
  catchFailures(argv[0]);
  returnLargeBlocksAtOnce();
  Expected<CommandLine> line = CommandLine::parse({argv + 1, argv + argc});
  if (!line)
    return fail(kWrongUsage, line.takeError());
  if (Error error =
          run(*line, sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&fail))))
    return fail(kRefused, std::move(error));
  outs().flush();
  if (outs().has_error())
    die(kRefused, "cannot write to standard output: ", outs().error().message().c_str());
  // The work is done, even if that could not be said.
  errs().clear_error();
  return 0;
}
