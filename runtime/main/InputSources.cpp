#include "runtime/main/InputSources.h"

#include "runtime/main/Matching.h"
#include "runtime/main/formats/Wav.h"

#include <cstring>

namespace tfaot::runtime {

bool InputSources::load() {
  if (!sourceOf.resize(inputs.size()))
    return error.outOfMemory();
  for (size_t input = 0; input < inputs.size(); ++input) {
    const NamedFile *file = bindings.inputFiles[input].file;
    sourceOf[input] = file ? indexOf(file) : SIZE_MAX;
  }
  if (!loadFiles() || (!bindings.looseFiles.empty() && !matchLooseFiles()))
    return false;
  for (size_t input = 0; input < inputs.size(); ++input)
    if (bindings.inputFiles[input].isImpliedRate && !findImpliedRate(input))
      return false;
  for (size_t input = 0; input < inputs.size(); ++input)
    hasPictureToState |= !showsPixels(input) && isPicture(input);
  for (size_t input = 0; input < inputs.size(); ++input)
    if (!checkFlags(input))
      return false;
  return true;
}

bool InputSources::checkFlags(size_t input) const {
  const Media &media = inputs.media[input];
  const PixelRange *range = options.pixels.range;
  if (range && isPicture(input) && !hasPictureToState && media.pixels.scale &&
      !media.pixels.scale->isCloseTo(range->scale()))
    return error.fail("--pixels is %s, but the graph scales '%s' itself, from another range; leave "
                      "the option out",
                      range->name, inputs[input].name);
  if (options.sampleRate && formatOf(input) == FileFormat::Wav && media.sampleRate &&
      !media.isRateStated && media.sampleRate != options.sampleRate)
    return error.fail("--sample-rate is %u, but the graph takes '%s' for sound of %u Hz; leave the "
                      "option out",
                      options.sampleRate, inputs[input].name, media.sampleRate);
  return true;
}

bool InputSources::isPicture(size_t input) const {
  return formatOf(input) == FileFormat::Png || formatOf(input) == FileFormat::Jpeg;
}

bool InputSources::showsPixels(size_t input) const {
  const Media &media = inputs.media[input];
  return media.pixels.scale ? !media.isScaleStated : inputs[input].type == TFAOT_UINT8;
}

bool InputSources::loadFiles() {
  if (!files.reserve(options.inputs.size()))
    return error.outOfMemory();
  for (const NamedFile &argument : options.inputs) {
    auto isSame = [&](const NamedFile &other) {
      return strcmp(other.path, argument.path) == 0 && other.format == argument.format;
    };
    size_t earlierUses = std::count_if(options.inputs.begin(), &argument, isSame);
    if (earlierUses == 0) {
      if (!files.push(InputFile(argument, std::ranges::count_if(options.inputs, isSame))))
        return error.outOfMemory();
      if (!files.end()[-1].load(error))
        return false;
    }
    InputFile *file = earlierUses == 0
                          ? files.end() - 1
                          : sources[indexOf(std::ranges::find_if(options.inputs, isSame))].file;
    if (!sources.push({file, file->hasSeveralArrays() ? earlierUses : 0}))
      return error.outOfMemory();
  }
  return true;
}

/// It makes no difference which use of one file goes where. A bundle fills what is left.
void InputSources::countCapacities(size_t slots, Array<size_t> &capacities) const {
  std::ranges::fill(capacities, 0);
  for (size_t slot = 0; slot < slots; ++slot) {
    const NamedFile *file = bindings.looseFiles[std::min(slot, bindings.looseFiles.size() - 1)];
    ++capacities[std::ranges::find(sources, sources[indexOf(file)]) - sources.begin()];
  }
}

/// `fitting` gets a row for each of `takers`. `unfit` names a source that fits none.
void InputSources::findFitting(const Array<size_t> &takers, const Array<size_t> &capacities,
                               bool isExact, Array<bool> &fitting, Error &unfit) const {
  Error cause;
  unfit.clear();
  for (size_t source = 0; source < sources.size(); ++source) {
    bool fitsAny = false;
    for (size_t taker = 0; taker < takers.size(); ++taker)
      fitsAny |= fitting[taker * sources.size() + source] =
          capacities[source] > 0 && fits(takers[taker], source, capacities[source], isExact, cause);
    if (capacities[source] > 0 && !fitsAny)
      unfit.fail("'%s' fits none of them%s%s", options.inputs[source].path,
                 cause.empty() ? "" : ", as for ", cause.data());
  }
}

/// Arrays that have exactly the inputs' types settle it, even if they could be converted.
bool InputSources::matchLooseFiles() {
  Array<size_t> takers, capacities, chosen;
  Array<bool> fitting;
  for (size_t input = 0; input < inputs.size(); ++input)
    if (bindings.isLoose(input) && !takers.push(input))
      return error.outOfMemory();
  if (!capacities.resize(sources.size()) || !chosen.resize(takers.size()) ||
      !fitting.resize(takers.size() * sources.size()))
    return error.outOfMemory();

  Error unfit;
  for (bool isExact : {true, false}) {
    countCapacities(takers.size(), capacities);
    findFitting(takers, capacities, isExact, fitting, unfit);
    if (!matchUniquely(fitting, capacities, chosen))
      continue;
    for (size_t taker = 0; taker < takers.size(); ++taker)
      sourceOf[takers[taker]] = chosen[taker];
    return true;
  }
  return error.fail("the inputs %s have no order, and %s; give each as --input NAME=FILE",
                    inputs.listNames([&](size_t at) { return bindings.isLoose(at); }).data(),
                    unfit.empty() ? "the files' types and shapes do not tell which is which"
                                  : unfit.data());
}

/// A missing pixel range or sample rate must not decide where a file goes.
bool InputSources::fits(size_t input, size_t source, size_t capacity, bool isExact,
                        Error &cause) const {
  ReadOptions readOptions = readOptionsOf(input);
  readOptions.array = sources[source].array;
  readOptions.pixels.scale = PixelScale();
  readOptions.sampleRate = readOptions.sampleRate ? readOptions.sampleRate : ownSampleRate;
  const InputFile &file = *sources[source].file;
  Request request{inputs[input], inputs.tensors};
  if (file.getName().isBundle() && capacity > 1) {
    request.count = capacity;
    request.place.reset();
  }
  if (file.fits(request, readOptions, isExact, cause))
    return true;
  using enum FileFormat;
  if (FileFormat format = file.getName().format; format != Csv && format != Tsv && format != Text)
    return false;
  readOptions.table = {HeaderRow::Absent, EmptyRows::Skip};
  Error ignored;
  return file.fits(request, readOptions, isExact, ignored);
}

bool InputSources::findImpliedRate(size_t input) {
  auto isSound = [](const Source &source) {
    return source.file->getName().format == FileFormat::Wav;
  };
  sourceOf[input] = std::ranges::find_if(sources, isSound) - sources.begin();
  // The file's own rate would be a guess: a model that is told it may still work at only one.
  return (sourceOf[input] < sources.size() && readOptionsOf(input).sampleRate) ||
         error.fail("input '%s' is missing; give the sample rate that the model was trained on, as "
                    "in --input %s=16000",
                    inputs[input].name, inputs[input].name);
}

ReadOptions InputSources::readOptionsOf(size_t input) const {
  const Media &media = inputs.media[input];
  std::optional<PixelScale> stated = options.pixels.statedScale();
  if (hasPictureToState && showsPixels(input))
    stated.reset();
  return {{stated ? stated : media.pixels.scale, options.pixels.isBgr || media.pixels.isBgr},
          options.sampleRate ? options.sampleRate : media.sampleRate,
          {bindings.inputFiles[input].header, options.emptyRows},
          media.quantization};
}

Request InputSources::requestOf(size_t input) const {
  Request request{inputs[input], inputs.tensors};
  if (!options.inputs[sourceOf[input]].isBundle())
    return request;
  size_t unordered = request.count = 0;
  for (size_t position = 0; position < inputs.size(); ++position) {
    size_t other = inputs.order[position];
    if (sourceOf[other] != sourceOf[input])
      continue;
    if (other == input)
      request.place = request.count;
    ++request.count;
    unordered += position >= inputs.positioned ? 1 : 0;
  }
  if (unordered > 1)
    request.place.reset();
  return request;
}

bool InputSources::read(size_t input, ReadOptions readOptions, OwnedTensor &tensor,
                        FedPicture &fed) {
  const Source &source = sources[sourceOf[input]];
  readOptions.array = source.array;
  return source.file->read(requestOf(input), readOptions, tensor, fed, error);
}

} // namespace tfaot::runtime
