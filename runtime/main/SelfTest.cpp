#include "runtime/main/SelfTest.h"

#include "runtime/main/Difference.h"
#include "runtime/main/DriverWatch.h"
#include "runtime/main/Info.h"
#include "runtime/main/Inputs.h"
#include "runtime/main/OwnedSession.h"
#include "runtime/os/Process.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

/// A device's time is the best of a few runs, since a driver may compile during the first.
constexpr int64_t minRuns = 2;
constexpr int64_t maxRuns = 10;
constexpr int64_t maxNanoseconds = 500'000'000;

enum class Verdict : uint8_t { Skipped, Failed, Reference, Agrees, Differs };
constexpr const char *verdictNames[] = {"skipped", "failed", "reference", "agrees", "differs"};

struct Trial {
  const char *nameVerdict() const { return verdictNames[static_cast<size_t>(verdict)]; }
  bool hasResult() const { return verdict != Verdict::Skipped && verdict != Verdict::Failed; }

  Text<64> device;
  Text<64> binary;
  Verdict verdict = Verdict::Skipped;
  /// Why it was skipped or failed.
  Error reason;
  double milliseconds = 0;
  double difference = 0;
};

bool isCpu(const char *device) { return std::string_view(device).starts_with("cpu:"); }

class SelfTest {
public:
  SelfTest(const Options &options, const Bindings &bindings, Error &error)
      : options(options), bindings(bindings), error(error) {}

  tfaot_status run() {
    if (options.readsStream())
      forgoRestarts();
    if (!inputs.read(options, bindings, error) || !planTrials())
      return TFAOT_FAILED;
    for (Trial &trial : trials)
      if (trial.reason.empty())
        if (tfaot_status status = hold(trial); status != TFAOT_OK)
          return status;
    Printer printer;
    if (options.json)
      writeReport(printer);
    else
      printReport(printer);
    return printer.flush(error) && conclude() ? TFAOT_OK : TFAOT_FAILED;
  }

private:
  /// Puts the best variant of the CPU first.
  bool planTrials() {
    bool isNamed = options.device && strcmp(options.device, "auto") != 0;
    bool hasCpu = false;
    bool hasRoom = true;
    auto add = [&](const char *device, const char *problem) {
      Trial trial;
      trial.device.assign("%s", device);
      trial.reason.assign("%s", problem ? problem : "");
      if (hasCrashed(device))
        trial.verdict = Verdict::Failed;
      hasRoom &= trials.push(trial);
    };
    bool isListed = forEachDevice([&](const tfaot_device_info &device) {
      bool isBestCpu = isCpu(device.name) && !device.problem && !std::exchange(hasCpu, true);
      if (isBestCpu || !isNamed)
        add(device.name, device.problem);
      if (isBestCpu && hasRoom)
        std::rotate(trials.begin(), trials.end() - 1, trials.end());
    });
    if (isNamed)
      add(options.device, nullptr);
    return (isListed && hasRoom) || error.outOfMemory();
  }

  /// A device's failure is recorded as its verdict. This fails only on errors that would affect
  /// every device.
  tfaot_status hold(Trial &trial) {
    OwnedSession session;
    tfaot_status status = session.open({trial.device.data(), options.threads}, trial.reason);
    // The devices must draw the same random numbers.
    if (status == TFAOT_OK)
      status = tfaot_session_seed(session.get(), options.seed.value_or(0));
    if (status == TFAOT_OK && !session.loadState(options.loadState, error))
      return TFAOT_FAILED;
    if (status == TFAOT_OK && !time(session, trial))
      status = TFAOT_FAILED;
    if (status == TFAOT_OK)
      return judge(session, trial) ? TFAOT_OK : TFAOT_FAILED;
    trial.verdict = Verdict::Failed;
    if (status == TFAOT_FAILED && (hasReference || !isCpu(trial.device.data())))
      return TFAOT_OK;
    error = trial.reason;
    return status;
  }

  bool time(const OwnedSession &session, Trial &trial) const {
    // If calls change the state, every device must make the same number of calls.
    tfaot_model_info model;
    tfaot_describe_model(&model);
    int64_t patience = model.state_bytes > 0 ? 0 : maxNanoseconds;
    int64_t best = INT64_MAX;
    int64_t total = 0;
    for (int64_t runs = 0; runs < (total < patience ? maxRuns : minRuns); ++runs) {
      int64_t start = os::now();
      if (!inputs.feed(session.get(), trial.reason))
        return false;
      int64_t elapsed = os::now() - start;
      best = std::min(best, elapsed);
      total += elapsed;
    }
    trial.milliseconds = static_cast<double>(best) * 1e-6;
    return true;
  }

  bool judge(const OwnedSession &session, Trial &trial) {
    trial.device.assign("%s", session.describe().device);
    trial.binary.assign("%s", session.describe().binary);
    if (!std::exchange(hasReference, true)) {
      trial.verdict = Verdict::Reference;
      // With a copy, the next device need not share a card's memory with this one.
      return session.copyOutputs(bindings.outputs.size(), reference) || error.outOfMemory();
    }
    trial.verdict = Verdict::Agrees;
    for (size_t index = 0; index < reference.size(); ++index) {
      Difference difference = measureDifference(session.getOutput(index), reference[index].view());
      trial.difference = std::max(trial.difference, difference.relative);
      if (!difference.isTolerable)
        trial.verdict = Verdict::Differs;
    }
    return true;
  }

  size_t count(Verdict verdict) const {
    return std::ranges::count(trials, verdict, &Trial::verdict);
  }

  bool conclude() {
    Text<512> culprits;
    for (const Trial &trial : trials)
      if (trial.verdict == Verdict::Failed || trial.verdict == Verdict::Differs)
        culprits.append("%s%s", culprits.empty() ? "" : ", ", trial.device.data());
    if (!culprits.empty())
      return error.fail("the self-test failed on %s; choose another with --device",
                        culprits.data());
    return hasReference || error.fail("no device is usable, so nothing was tested");
  }

  void printReport(Printer &printer) const {
    for (const Trial &trial : trials) {
      printer.print("%-11s %-10s", trial.device.data(), trial.nameVerdict());
      if (trial.hasResult())
        printer.print("%10.4f ms  difference %-8.2g %s\n", trial.milliseconds, trial.difference,
                      trial.binary.data());
      else
        printer.print("%s\n", trial.reason.data());
    }
    if (hasReference && count(Verdict::Agrees) + count(Verdict::Differs) == 0)
      printer.print("Only one device ran, so nothing was compared.\n");
  }

  void writeReport(Printer &printer) const {
    JsonWriter json(printer);
    json.object([&] {
      json.key("passed").boolean(hasReference &&
                                 count(Verdict::Failed) + count(Verdict::Differs) == 0);
      json.key("devices").array([&] {
        for (const Trial &trial : trials)
          json.object([&] { writeTrial(json, trial); });
      });
    });
    printer.print("\n");
  }

  static void writeTrial(JsonWriter &json, const Trial &trial) {
    json.key("name").string(trial.device.data());
    json.key("verdict").string(trial.nameVerdict());
    if (!trial.hasResult()) {
      json.key("reason").string(trial.reason.data());
      return;
    }
    json.key("binary").string(trial.binary.data());
    json.key("ms").number(trial.milliseconds);
    json.key("difference").number(trial.difference);
  }

  const Options &options;
  const Bindings &bindings;
  Error &error;

  Inputs inputs;
  Array<Trial> trials;
  bool hasReference = false;
  Array<OwnedTensor> reference;
};

} // namespace

tfaot_status selfTest(const Options &options, const Bindings &bindings, Error &error) {
  return SelfTest(options, bindings, error).run();
}

} // namespace tfaot::runtime
