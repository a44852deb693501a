#include "runtime/main/Run.h"

#include "runtime/main/DriverWatch.h"
#include "runtime/main/Inputs.h"
#include "runtime/main/Outputs.h"
#include "runtime/main/OwnedSession.h"
#include "runtime/main/Profile.h"
#include "runtime/main/Summary.h"
#include "runtime/main/formats/Quantized.h"
#include "runtime/os/Process.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

/// Warming up fills caches and raises the core's clock. It ends at whichever limit comes first.
constexpr size_t maxWarmUpRuns = 100;
constexpr double maxWarmUpMilliseconds = 200;

double millisecondsSince(int64_t start) { return static_cast<double>(os::now() - start) * 1e-6; }

class Runner {
public:
  Runner(const Options &options, const Bindings &bindings, Error &error)
      : options(options), bindings(bindings), error(error), classes(options, error) {}

  tfaot_status run() {
    // Files are read before the device opens, so that a bad one fails quickly. Pipes are read after
    // it, because a restart after a driver's crash could not read them again.
    bool opensFirst = options.readsStream();
    if (!checkDestinations(options, bindings, error) || (!opensFirst && !readFiles()))
      return TFAOT_FAILED;
    if (tfaot_status status = open(); status != TFAOT_OK)
      return status;
    if (opensFirst)
      forgoRestarts();
    if ((opensFirst && !readFiles()) || !session.loadState(options.loadState, error))
      return TFAOT_FAILED;
    return (options.bench ? benchmark() : repeat()) && finish() ? TFAOT_OK : TFAOT_FAILED;
  }

private:
  bool readFiles() { return inputs.read(options, bindings, error) && classes.loadLabels(); }

  tfaot_status open() {
    int64_t start = os::now();
    tfaot_status status = session.open({options.device, options.threads, options.profile}, error);
    if (status == TFAOT_OK && options.seed)
      status = tfaot_session_seed(session.get(), *options.seed);
    loadMilliseconds = millisecondsSince(start);
    device.assign("%s", status == TFAOT_OK ? session.describe().device : "");
    return status;
  }

  bool call() {
    double ignored = 0;
    return timeCall(ignored);
  }

  bool timeCall(double &milliseconds) {
    int64_t start = os::now();
    if (!inputs.feed(session.get(), error))
      return false;
    milliseconds = millisecondsSince(start);
    // A session that moves to another device leaves its profile behind.
    if (const char *now = session.describe().device; strcmp(now, device.data()) != 0) {
      device.assign("%s", now);
      hasMoved = true;
      runsOnDevice = 0;
    }
    ++runsOnDevice;
    return true;
  }

  /// The first call shows the outputs' shapes, so a mistake there does not cost all the others.
  bool repeat() {
    if (!call() || (options.repeat > 1 && !(collectResults() && getOutputs().checkShapes(error))))
      return false;
    for (size_t run = 1; run < options.repeat; ++run)
      if (!call())
        return false;
    return true;
  }

  const tfaot_quantization &quantizationOf(size_t output) const {
    return bindings.outputs.media[output].quantization;
  }

  bool collectResults() {
    size_t count = bindings.outputs.size();
    if (!results.resize(count) || !realResults.resize(count) || !dequantized.resize(count))
      return error.outOfMemory();
    for (size_t index = 0; index < count; ++index) {
      realResults[index] = results[index] = session.getOutput(index);
      if (!isQuantized(quantizationOf(index)))
        continue;
      if (!dequantize(results[index], quantizationOf(index), dequantized[index]))
        return error.outOfMemory();
      realResults[index] = dequantized[index].view();
      realResults[index].name = results[index].name;
    }
    return classes.rank(realResults, bindings.outputs);
  }

  Outputs getOutputs() const {
    return {results, realResults, classes, options, bindings, inputs.getPicture()};
  }

  /// Starts again if the session moves, so that all the times are one device's.
  bool benchmark() {
    if (!times.resize(options.bench))
      return error.fail("no memory for the times of %zu runs; ask for fewer", options.bench);
    do {
      if (!measure())
        return false;
    } while (std::exchange(hasMoved, false));
    return true;
  }

  bool measure() {
    if (!timeCall(firstMilliseconds))
      return false;
    int64_t start = os::now();
    while (runsOnDevice < maxWarmUpRuns && millisecondsSince(start) < maxWarmUpMilliseconds)
      if (!call())
        return false;
    if (options.profile && !profile.start(session.get(), runsOnDevice))
      return error.outOfMemory();
    for (double &time : times)
      if (!timeCall(time))
        return false;
    // With the default order, libc++ would call a copy in its library.
    std::ranges::sort(times, [](double a, double b) { return a < b; });
    return true;
  }

  double median() const { return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2; }

  /// The files get their names last, so that no earlier failure can have touched them.
  bool finish() {
    OutputFiles files(error);
    if (writeResults(files))
      return session.saveState(options.saveState, error) && files.commit();
    // One call can be made again, but a closed pipe must not cost hours of training.
    if (Error ignored;
        options.saveState && options.repeat > 1 && session.saveState(options.saveState, ignored))
      error.append("; the state was saved");
    return false;
  }

  bool writeResults(OutputFiles &files) {
    if (!collectResults())
      return false;
    for (const OutputBinding &binding : bindings.outputFiles)
      if (!getOutputs().stage(binding, files, error))
        return false;
    if (options.profile && !profile.collect(session.get(), runsOnDevice))
      return error.outOfMemory();
    if (options.json)
      writeReport();
    else
      printReport();
    return printer.flush(error) && files.writeStreams();
  }

  void printReport() {
    if (options.bench)
      printBenchmark();
    else if (bindings.outputFiles.empty() || options.top)
      printOutputs();
    if (options.profile)
      profile.print(printer);
  }

  void printOutputs() {
    for (size_t index = 0; index < results.size(); ++index) {
      if (!classes[index].empty())
        classes[index].print(printer);
      else if (bindings.outputFiles.empty())
        printOutput(index);
    }
  }

  void printOutput(size_t index) {
    printDescription(printer, results[index]);
    printQuantization(printer, quantizationOf(index));
    printer.print("\n");
    printSummary(printer, realResults[index]);
  }

  void printBenchmark() {
    tfaot_session_info sessionInfo = session.describe();
    printer.print("device   %s (%s)\nbinary   %s\nthreads  %zu\n", sessionInfo.device,
                  sessionInfo.device_description, sessionInfo.binary, sessionInfo.threads);
    for (const tfaot_tensor &input : inputs.getTensors())
      printer.print("input    %s: %s %s\n", input.name, elementInfo(input.type).name,
                    formatShape(shapeOf(input)).data());
    printer.print("load     %.4f ms\nfirst    %.4f ms\n", loadMilliseconds, firstMilliseconds);
    // The shortest calls take tens of nanoseconds.
    int digits = median() < 0.1 ? 6 : 4;
    printer.print("median   %.*f ms (%zu runs, from %.*f to %.*f)\n", digits, median(),
                  times.size(), digits, times[0], digits, times[times.size() - 1]);
  }

  void writeReport() {
    tfaot_session_info sessionInfo = session.describe();
    JsonWriter json(printer);
    json.object([&] {
      json.key("device").string(sessionInfo.device);
      json.key("device_description").string(sessionInfo.device_description);
      json.key("binary").string(sessionInfo.binary);
      json.key("threads").integer(static_cast<int64_t>(sessionInfo.threads));
      if (options.bench)
        writeBenchmark(json);
      json.key("outputs").array([&] {
        for (size_t index = 0; index < results.size(); ++index)
          json.object([&] { writeOutput(json, index); });
      });
      if (options.profile)
        profile.write(json.key("profile"));
    });
    printer.print("\n");
  }

  void writeOutput(JsonWriter &json, size_t index) {
    writeDescription(json, results[index]);
    writeQuantization(json, quantizationOf(index));
    if (!options.bench)
      writeSummary(json, realResults[index]);
    if (!classes[index].empty())
      classes[index].write(json.key("top"));
  }

  void writeBenchmark(JsonWriter &json) {
    json.key("runs").integer(static_cast<int64_t>(times.size()));
    json.key("load_ms").number(loadMilliseconds);
    json.key("first_ms").number(firstMilliseconds);
    json.key("median_ms").number(median());
    json.key("min_ms").number(times[0]);
    json.key("max_ms").number(times[times.size() - 1]);
    json.key("inputs").array([&] {
      for (const tfaot_tensor &input : inputs.getTensors())
        json.object([&] { writeDescription(json, input); });
    });
  }

  const Options &options;
  const Bindings &bindings;
  Error &error;

  Inputs inputs;
  Classes classes;
  OwnedSession session;
  Array<tfaot_tensor> results;
  /// The same, with each quantized one in `dequantized`.
  Array<tfaot_tensor> realResults;
  Array<OwnedTensor> dequantized;
  Text<32> device;
  bool hasMoved = false;
  size_t runsOnDevice = 0;

  double loadMilliseconds = 0;
  double firstMilliseconds = 0;
  Array<double> times;
  Profile profile;
  Printer printer;
};

} // namespace

tfaot_status runModel(const Options &options, const Bindings &bindings, Error &error) {
  return Runner(options, bindings, error).run();
}

} // namespace tfaot::runtime
