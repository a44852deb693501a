// A trial is the whole model again, with another schedule for each heavy kernel. So a candidate is
// timed with the caches as its neighbours leave them.

#include "runtime/main/Tune.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/main/Difference.h"
#include "runtime/main/OutputFiles.h"
#include "runtime/main/OwnedSession.h"
#include "runtime/main/Race.h"
#include "runtime/session/Linked.h"
#include "runtime/support/Tensors.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

/// A smaller or less steady gain may be noise.
constexpr double maxWinningRatio = 0.97;
constexpr double minWins = 0.8;

using Candidates = flatbuffers::Vector<flatbuffers::Offset<manifest::Candidate>>;

struct Winner {
  /// Null if the default is the best so far.
  const manifest::Candidate *candidate = nullptr;
  uint32_t trial = 0;
  RaceResult result;
};

tfaot_program programOfTrial(uint32_t trial) {
  tfaot_program program = tfaot_linked_program;
  program.manifest = linkedManifest().trials()->Get(trial)->manifest()->Data();
  return program;
}

const manifest::CpuVariant *findVariant(const tfaot_program &program, const char *binary) {
  for (const manifest::CpuVariant *variant :
       *manifest::GetManifest(program.manifest)->cpu_variants())
    if (strcmp(variant->target()->c_str(), binary) == 0)
      return variant;
  return nullptr;
}

/// Null if the trial has none for that code.
const Candidates *findCandidates(const tfaot_program &program, const char *binary) {
  for (const manifest::GpuBinary *own : *manifest::GetManifest(program.manifest)->gpu_binaries())
    if (strcmp(nameBinary(*own).data(), binary) == 0)
      return own->candidates();
  const manifest::CpuVariant *variant = findVariant(program, binary);
  return variant ? variant->candidates() : nullptr;
}

[[gnu::format(printf, 1, 2)]] void say(const char *format, ...) {
  char line[1024];
  va_list arguments;
  va_start(arguments, format);
  size_t length = appendFormatted(line, sizeof(line), 0, format, arguments);
  va_end(arguments);
  printDiagnostic("tuner", {line, length});
}

bool wins(const RaceResult &result) {
  return result.ratio <= maxWinningRatio && result.wins >= minWins;
}

class Tuner {
public:
  Tuner(const Options &options, const Bindings &bindings, Error &error)
      : options(options), bindings(bindings), error(error) {}

  tfaot_status run(const char *path) {
    if (!checkWritable(path, /*bytes=*/1, error) || !inputs.read(options, bindings, error))
      return TFAOT_FAILED;
    if (tfaot_status status = chooseDevice(); status != TFAOT_OK)
      return status;
    return prepare() && holdTrials(/*confirms=*/false) && holdTrials(/*confirms=*/true) &&
                   checkTogether() && write(path)
               ? TFAOT_OK
               : TFAOT_FAILED;
  }

private:
  /// Later sessions name it, since auto would move to another device when one fails.
  tfaot_status chooseDevice() {
    OwnedSession session;
    tfaot_status status = session.open({options.device, options.threads}, error);
    if (status == TFAOT_OK)
      deviceName.assign("%s", session.describe().device);
    return status;
  }

  bool prepare() {
    if (!start(holder, tfaot_linked_program, /*profiles=*/true, error))
      return false;
    device = holder.describe();
    if (!copyResults(holder, reference) || !winners.resize(device.kernel_count))
      return error.outOfMemory();
    for (uint32_t trial = 0; trial < linkedManifest().trials()->size(); ++trial)
      if (findCandidates(programOfTrial(trial), device.binary) && !trials.push(trial))
        return error.outOfMemory();
    say("tuning %s on %s (%s)", device.binary, device.device, device.device_description);
    for (const tfaot_tensor &input : inputs.getTensors())
      if (options.makesUpInputs())
        say("made up the input '%s', of shape %s", input.name, formatShape(shapeOf(input)).data());
    if (trials.empty())
      say("no kernel of this model has another schedule to try");
    return true;
  }

  /// Opens the session and makes its first run, which has the same results on every schedule.
  bool start(OwnedSession &session, const tfaot_program &program, bool profiles,
             Error &problem) const {
    if (session.open({deviceName.data(), options.threads, profiles}, problem, &program) != TFAOT_OK)
      return false;
    tfaot_session_seed(session.get(), options.seed.value_or(0));
    return session.loadState(options.loadState, problem) && inputs.feed(session.get(), problem);
  }

  /// The outputs, and then the variables, which are all that a training step's gradients affect.
  bool copyResults(const OwnedSession &session, Array<OwnedTensor> &copies) const {
    Array<char> image;
    if (!session.copyOutputs(bindings.outputs.size(), copies) || !readState(session.get(), image))
      return false;
    const char *next = image.data();
    tfaot_tensor variable;
    for (size_t index = 0; tfaot_describe_variable(index, &variable) == TFAOT_OK; ++index) {
      variable.data = next;
      next += byteSize(variable.type, shapeOf(variable)).value_or(0);
      if (!copies.push({}) || !copies.end()[-1].copy(variable))
        return false;
    }
    return true;
  }

  bool challenge(const OwnedSession &against, const tfaot_program &program, bool profiles,
                 Error &problem) {
    OwnedSession challenger;
    Array<OwnedTensor> found;
    if (!start(challenger, program, profiles, problem))
      return false;
    if (strcmp(challenger.describe().binary, device.binary) != 0)
      return problem.fail("it does not fit the device");
    if (!copyResults(challenger, found))
      return problem.fail("its results cannot be read");
    for (size_t index = 0; index < reference.size(); ++index)
      if (!measureDifference(found[index].view(), reference[index].view()).isTolerable)
        return problem.fail("its results differ from the default's");
    return race(against.get(), challenger.get(), inputs, results, problem);
  }

  void judge(const Winner &entrant, bool confirms) {
    Winner &winner = winners[entrant.candidate->kernel()];
    if (confirms && winner.candidate == entrant.candidate)
      winner = wins(entrant.result) ? entrant : Winner();
    else if (!confirms && wins(entrant.result) && entrant.result.ratio < winner.result.ratio)
      winner = entrant;
  }

  /// The best of many may have been lucky, so a second pass `confirms` each winner.
  bool holdTrials(bool confirms) {
    for (size_t number = 0; number < trials.size(); ++number) {
      uint32_t trial = trials[number];
      const tfaot_program program = programOfTrial(trial);
      auto isFromHere = [&](const Winner &own) { return own.candidate && own.trial == trial; };
      if (confirms && std::ranges::none_of(winners, isFromHere))
        continue;
      Error problem;
      bool isTimed = challenge(holder, program, /*profiles=*/true, problem);
      // The fault is the trial's only if the default still runs.
      if (!isTimed && !inputs.feed(holder.get(), error))
        return false;
      if (!isTimed)
        warn("trial %zu is left out: %s", number + 1, problem.data());
      for (const manifest::Candidate *candidate : *findCandidates(program, device.binary))
        judge({candidate, trial, isTimed ? results[candidate->kernel()] : RaceResult()}, confirms);
      say("%s trial %zu of %zu: %zu kernels have a faster schedule",
          confirms ? "repeated" : "timed", number + 1, trials.size(), countWinners());
    }
    return true;
  }

  /// One kernel's gain may be the next one's loss. A CPU's kernels can be mixed, to see that.
  bool checkTogether() {
    if (countWinners() == 0 || !findVariant(tfaot_linked_program, device.binary))
      return true;
    auto variantOf = [&](const tfaot_program &program) {
      return findVariant(program, device.binary);
    };
    tfaot_program mixed = tfaot_linked_program;
    for (const Winner &winner : winners)
      if (tfaot_program own = programOfTrial(winner.trial);
          winner.candidate &&
          variantOf(own)->workspace_bytes() > variantOf(mixed)->workspace_bytes())
        mixed = own;
    size_t first = variantOf(mixed)->first_kernel();
    Array<tfaot_cpu_kernel> kernels;
    if (!kernels.resize(first + winners.size()))
      return error.outOfMemory();
    for (size_t index = 0; index < winners.size(); ++index) {
      const Winner &winner = winners[index];
      tfaot_program own = winner.candidate ? programOfTrial(winner.trial) : tfaot_linked_program;
      kernels[first + index] = own.cpu_kernels[variantOf(own)->first_kernel() + index];
    }
    mixed.cpu_kernels = kernels.data();

    OwnedSession plain;
    if (!start(plain, tfaot_linked_program, /*profiles=*/false, error) ||
        !challenge(plain, mixed, /*profiles=*/false, error))
      return false;
    RaceResult whole = results[winners.size()];
    say("together they take %d%% of the default's time", static_cast<int>(100 * whole.ratio));
    if (whole.ratio >= 1)
      std::ranges::fill(winners, Winner());
    return true;
  }

  size_t countWinners() const {
    return std::ranges::count_if(winners,
                                 [](const Winner &own) { return own.candidate != nullptr; });
  }

  static void writeWinner(JsonWriter &json, const Winner &winner) {
    json.key("target").string(winner.candidate->target()->c_str());
    json.key("key").string(winner.candidate->key()->c_str());
    json.key("default_ms").number(winner.result.seconds * 1e3);
    json.key("tuned_ms").number(winner.result.seconds * winner.result.ratio * 1e3);
    json.key("configs").array([&] {
      for (const flatbuffers::String *config : *winner.candidate->configs())
        json.string(config->c_str());
    });
  }

  bool write(const char *path) {
    FileContents contents;
    JsonWriter json(contents.head);
    json.object([&] {
      json.key("format_version").integer(static_cast<int64_t>(manifest::TuningVersion::Current));
      json.key("device").string(device.device_description);
      json.key("schedules").array([&] {
        for (const Winner &winner : winners)
          if (winner.candidate)
            json.object([&] { writeWinner(json, winner); });
      });
    });
    contents.head.print("\n");
    OutputFiles files(error);
    if (!contents.head.isComplete(error) || !files.stage(path, std::move(contents)) ||
        !files.writeStreams() || !files.commit())
      return false;
    say("wrote %zu schedules; compile with --tuning=%s", countWinners(), path);
    return true;
  }

  const Options &options;
  const Bindings &bindings;
  Error &error;

  Inputs inputs;
  Text<32> deviceName;
  /// Those that have candidates for the device.
  Array<uint32_t> trials;
  /// Has the default schedules.
  OwnedSession holder;
  tfaot_session_info device{};
  Array<OwnedTensor> reference;
  Array<RaceResult> results;
  /// One for each kernel.
  Array<Winner> winners;
};

} // namespace

bool isTuner() { return linkedManifest().is_tuner(); }

const char *tunerHelp() {
  return R"(  FILE..., --input NAME=FILE
                       typical inputs, as the model's executable reads them (default: made up)
  -o FILE              where to write the schedules, for tfaot's --tuning (default: tuning.json)
  --device=DEVICE      the device to tune (default: auto's choice); --list-devices lists them
  --threads=N, --signature=NAME
                       as the model will be run
)";
}

tfaot_status tune(Options &options, Error &error) {
  if (options.outputs.size() > 1 || options.bench || options.selfTest || options.repeat ||
      options.profile || options.top || options.labels || options.saveState || options.json) {
    error.fail("this program only tunes; --help lists its options");
    return TFAOT_MISUSE;
  }
  const char *path = options.outputs.empty() ? "tuning.json" : options.outputs[0].argument;
  options.outputs.clear();
  options.tunes = true;
  Bindings bindings;
  return bindFiles(options, bindings, error) ? Tuner(options, bindings, error).run(path)
                                             : TFAOT_MISUSE;
}

} // namespace tfaot::runtime
