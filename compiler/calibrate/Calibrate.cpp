#include "compiler/calibrate/Calibrate.h"

#include "compiler/calibrate/Deviation.h"
#include "compiler/calibrate/Samples.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"

#include <numeric>

using namespace llvm;
using namespace tfaot;

/// Each layer is tried alone on this many samples.
constexpr size_t kSamplesPerLayer = 3;
constexpr size_t kMaxNamedLayers = 5;

namespace {

class Calibration {
public:
  Calibration(CompileOptions &options, const ScratchFolder &scratch, Trial probe,
              Reporter &reporter)
      : options(options), scratch(scratch), probe(std::move(probe)), reporter(reporter),
        ranges(2 * this->probe.layers().size()) {}

  Error observe(StringRef path);
  Expected<std::string> describeErrors() const;
  Expected<std::string> describeCauses() const;

private:
  Expected<std::vector<Sample>> samplesIn(StringRef file) const;
  Error observeSample(const Sample &sample);
  Error saveRanges() const;
  /// -1 quantizes no layer. The first output is the ranges.
  Expected<TrialOutputs> runProbe(Sample sample, int64_t layer) const;
  Expected<TrialOutputs> runWithLayer(const Sample &sample, int64_t layer) const;

  CompileOptions &options;
  const ScratchFolder &scratch;
  Trial probe;
  Reporter &reporter;
  std::vector<Sample> samples;
  /// A minimum and a maximum for each layer.
  std::vector<float> ranges;
};

} // namespace

Error Calibration::saveRanges() const {
  return writeFile(scratch.pathOf("ranges.raw"),
                   {reinterpret_cast<const char *>(ranges.data()), ranges.size() * sizeof(float)});
}

Expected<TrialOutputs> Calibration::runProbe(Sample sample, int64_t layer) const {
  sample.insert(sample.end(), {"--input", (kLayerPort + "=" + Twine(layer)).str(), "--input",
                               (kRangesPort + "=" + scratch.pathOf("ranges.raw")).str()});
  return probe.run(sample);
}

Expected<TrialOutputs> Calibration::runWithLayer(const Sample &sample, int64_t layer) const {
  Expected<TrialOutputs> outputs = runProbe(sample, layer);
  if (outputs)
    outputs->erase(outputs->begin());
  return outputs;
}

Error Calibration::observeSample(const Sample &sample) {
  Expected<TrialOutputs> outputs = runProbe(sample, -1);
  if (!outputs)
    return outputs.takeError();
  for (auto [number, seen, known] : enumerate(outputs->front().floats(), ranges))
    // A layer that meets NaN gets an infinite range, and so stays in float32.
    known = std::isnan(seen) ? INFINITY * (number % 2 == 0 ? -1.0F : 1.0F)
                             : (number % 2 == 0 ? std::min(known, seen) : std::max(known, seen));
  samples.push_back(sample);
  return Error::success();
}

/// The file may be a stack in two ways, or one sample. Its shape fits at most one of the stacks.
Expected<std::vector<Sample>> Calibration::samplesIn(StringRef file) const {
  auto tryWhole = [&] { return runProbe(wholeFile(file), -1).takeError(); };
  if (takesAnyLength(probe.signature()) && !errorToBool(tryWhole()))
    return std::vector<Sample>{wholeFile(file)};
  for (Probe stack : {Probe::StackedInBatch, Probe::StackedInNewAxis}) {
    Expected<Trial> reader = Trial::compile(options, stack, scratch, reporter);
    if (!reader)
      return reader.takeError();
    Expected<std::vector<Sample>> items = unstackFile(file, *reader, probe.signature(), scratch);
    if (items)
      return items;
    consumeError(items.takeError());
  }
  if (Error error = tryWhole())
    return createStringError(
        "'" + file + "' is neither a stack of inputs nor one input: " + toString(std::move(error)));
  return std::vector<Sample>{wholeFile(file)};
}

Error Calibration::observe(StringRef path) {
  if (Error error = saveRanges())
    return error;
  Expected<std::vector<Sample>> found =
      sys::fs::is_directory(path) ? listFolder(path) : samplesIn(path);
  if (!found)
    return found.takeError();
  // A folder of pictures often has other files too.
  std::vector<std::string> problems;
  for (auto [number, sample] : enumerate(*found)) {
    reporter.progress(formatv("calibrating ({0} of {1})", number + 1, found->size()));
    if (Error error = observeSample(sample))
      problems.push_back(toString(std::move(error)));
  }
  if (samples.empty())
    return createStringError(problems.empty() ? "'" + path + "' has no files" : problems.front());
  if (!problems.empty())
    reporter.note(formatv("calibration left out {0} of {1} inputs, the first because {2}",
                          problems.size(), found->size(), problems.front()));
  for (auto [number, name] : enumerate(probe.layers()))
    options.quantize.value().ranges[name] = {ranges[2 * number], ranges[(2 * number) + 1]};
  return saveRanges();
}

Expected<std::string> Calibration::describeErrors() const {
  Expected<Trial> quantized = Trial::compile(options, Probe::None, scratch, reporter);
  if (!quantized)
    return quantized.takeError();
  std::vector<Deviation> deviations(quantized->signature().outputs.size());
  for (auto [number, sample] : enumerate(samples)) {
    reporter.progress(formatv("measuring the error ({0} of {1})", number + 1, samples.size()));
    Expected<TrialOutputs> exact = runWithLayer(sample, -1);
    Expected<TrialOutputs> actual = quantized->run(sample);
    if (Error error = joinErrors(exact.takeError(), actual.takeError()))
      return error;
    for (auto [deviation, wanted, got] : zip_equal(deviations, *exact, *actual))
      deviation.add(wanted, got);
  }
  std::string text = formatv("against float32, on {0} calibration input{1}:", samples.size(),
                             samples.size() == 1 ? "" : "s");
  for (auto [deviation, output] : zip_equal(deviations, quantized->signature().outputs))
    text += "\n  " + output->name + ": " + deviation.describe();
  return text;
}

/// Names the layers with the largest shares, until they make up most of the whole.
static std::string describeShares(ArrayRef<std::string> layers, ArrayRef<double> errors) {
  double total = std::accumulate(errors.begin(), errors.end(), 0.0);
  if (total == 0 || !std::isfinite(total))
    return "";
  auto order = to_vector(seq(layers.size()));
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(-errors[a], a) < std::pair(-errors[b], b);
  });
  std::string text = "these layers cause the largest shares of the squared error; the option keeps "
                     "one in float32:";
  raw_string_ostream stream(text);
  double named = 0;
  for (size_t layer : ArrayRef(order).take_front(kMaxNamedLayers)) {
    if (named > total / 2)
      break;
    named += errors[layer];
    std::string name = layers[layer];
    for (size_t at = 0; (at = name.find('\'', at)) != std::string::npos; at += 4)
      name.replace(at, 1, R"('\'')");
    stream << formatv("\n  {0,4:P0}  --keep-float='{1}'", errors[layer] / total, name);
  }
  return text;
}

/// Quantizes each layer alone. Their errors are nearly independent, so their squares add up.
Expected<std::string> Calibration::describeCauses() const {
  std::vector<double> errors(probe.layers().size());
  size_t count = std::min(kSamplesPerLayer, samples.size());
  for (size_t number : seq(count)) {
    const Sample &sample = samples[number * samples.size() / count];
    Expected<TrialOutputs> exact = runWithLayer(sample, -1);
    if (!exact)
      return exact.takeError();
    for (auto [layer, error] : enumerate(errors)) {
      reporter.progress(formatv("trying each layer ({0} of {1})",
                                (number * errors.size()) + layer + 1, count * errors.size()));
      Expected<TrialOutputs> actual = runWithLayer(sample, static_cast<int64_t>(layer));
      if (!actual)
        return actual.takeError();
      for (auto [wanted, got] : zip_equal(*exact, *actual)) {
        Deviation deviation;
        deviation.add(wanted, got);
        error += deviation.squaredError();
      }
    }
  }
  return describeShares(probe.layers(), errors);
}

Error tfaot::calibrate(StringRef path, CompileOptions &options, Reporter &reporter) {
  if (!sys::fs::exists(path))
    return createStringError("--calibrate: there is no file or folder '" + path + "'");
  Expected<std::unique_ptr<ScratchFolder>> scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Expected<Trial> probe = Trial::compile(options, Probe::OneLayer, **scratch, reporter);
  if (!probe || probe->layers().empty())
    return probe.takeError();

  Calibration calibration(options, **scratch, std::move(*probe), reporter);
  if (Error error = calibration.observe(path))
    return createStringError("--calibrate: " + toString(std::move(error)));
  for (auto describe : {&Calibration::describeErrors, &Calibration::describeCauses}) {
    Expected<std::string> text = (calibration.*describe)();
    if (!text)
      return text.takeError();
    if (!text->empty())
      reporter.note(*text);
  }
  return Error::success();
}
