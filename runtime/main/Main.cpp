// The executable. It runs the model through the C API.

#include "runtime/main/Damage.h"
#include "runtime/main/DriverWatch.h"
#include "runtime/main/Info.h"
#include "runtime/main/OutputFiles.h"
#include "runtime/main/Run.h"
#include "runtime/main/SelfTest.h"
#include "runtime/main/Tune.h"
#include "runtime/os/Files.h"

using namespace tfaot::runtime;

namespace {

/// Answers --help, --info and --list-devices.
bool describe(const Options &options, const char *programName, Error &error) {
  Printer printer;
  bool isComplete = true;
  if (options.help) {
    isComplete = printHelp(printer, programName);
  } else if (options.json) {
    JsonWriter json(printer);
    json.object([&] {
      isComplete =
          (!options.info || writeModel(json)) && (!options.listDevices || writeDevices(json));
    });
    printer.print("\n");
  } else {
    isComplete =
        (!options.info || printModel(printer)) && (!options.listDevices || printDevices(printer));
  }
  return isComplete ? printer.flush(error) : error.outOfMemory();
}

tfaot_status runCommand(int argc, char **argv, Error &error) {
  Options options;
  if (argc > 0 && !parseOptions(argv + 1, options, error))
    return TFAOT_MISUSE;
  if (options.help || options.info || options.listDevices)
    return describe(options, argv[0], error) ? TFAOT_OK : TFAOT_FAILED;
  // Before anything reads the manifest.
  if (options.selfTest && !checkSeal(error))
    return TFAOT_FAILED;
  options.program = argc > 0 ? argv[0] : "";
  if (isTuner())
    return tune(options, error);
  Bindings bindings;
  if (!bindFiles(options, bindings, error))
    return TFAOT_MISUSE;
  return (options.selfTest ? selfTest : runModel)(options, bindings, error);
}

} // namespace

/// The API's statuses are the exit statuses too.
int main(int argc, char **argv) {
  os::reportWriteFailures();
  removeTemporariesOnInterrupt();
  watchDrivers(argv);
  Error error;
  tfaot_status status = runCommand(argc, argv, error);
  if (status != TFAOT_OK)
    printDiagnostic("error", error.data());
  return status;
}
