#include "runtime/main/DriverWatch.h"

#include "runtime/device/Starting.h"
#include "runtime/include/tfaot.h"
#include "runtime/main/formats/Printer.h"
#include "runtime/os/Crashes.h"
#include "runtime/os/Process.h"
#include "runtime/support/Scanner.h"

#include <atomic>

namespace tfaot::runtime {
namespace {

/// A list such as "cuda,opencl:0", which each run hands to the next.
constexpr const char *crashedVariable = "TFAOT_CRASHED";

constinit char **restartArguments = nullptr;
constinit std::atomic<const char *> suspect = nullptr;
constinit bool isWatching = false;

void blameSuspect() {
  const char *name = suspect;
  if (!name)
    return;
  os::Path crashed = os::environmentVariable(crashedVariable);
  crashed.append(",%s", name);
  if (restartArguments)
    os::restart(restartArguments, crashedVariable, crashed.data());
  Error error;
  error.fail("the driver of %s crashed while starting; choose another with --device", name);
  printDiagnostic("error", error.data());
  os::exitAtOnce(TFAOT_FAILED);
}

const char *noteStart(const char *name) {
  suspect = nullptr;
  if (!name || std::string_view(name).starts_with("cpu"))
    return nullptr;
  if (hasCrashed(name))
    return "its driver crashed while starting; update or remove it";
  // Only once, since a driver may put a handler of its own in front.
  if (!std::exchange(isWatching, true))
    os::onCrash(blameSuspect);
  suspect = name;
  return nullptr;
}

} // namespace

void watchDrivers(char **arguments) {
  restartArguments = arguments;
  Starting::watcher = noteStart;
}

bool hasCrashed(const char *name) {
  os::Path crashed = os::environmentVariable(crashedVariable);
  for (Scanner names(crashed.data()); !names.atEnd();)
    if (names.takeField(',') == name)
      return true;
  return false;
}

void forgoRestarts() { restartArguments = nullptr; }

} // namespace tfaot::runtime
