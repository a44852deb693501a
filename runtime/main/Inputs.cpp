#include "runtime/main/Inputs.h"

#include "runtime/main/MadeUpInputs.h"
#include "runtime/support/Numbers.h"

namespace tfaot::runtime {

bool Inputs::read(const Options &options, const Bindings &bindings, Error &error) {
  signature = bindings.signature;
  areMadeUp = options.makesUpInputs();
  if (!owned.resize(bindings.inputs.size()) || !tensors.resize(bindings.inputs.size()))
    return error.outOfMemory();
  if (!areMadeUp && !readFiles(options, bindings, error))
    return false;
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (areMadeUp && !makeUpInput(bindings.inputs[index], owned[index], error))
      return false;
    tensors[index] = owned[index].view();
    tensors[index].name = bindings.inputs[index].name;
  }
  // To ignore these options would give numbers that the user takes to be converted.
  bool writesPicture = std::ranges::count(options.outputs, FileFormat::Png, &NamedFile::format) > 0;
  if (options.pixels.isGiven() && fed.picture.width() == 0 && !writesPicture)
    return error.fail("--pixels, --mean, --std and --bgr apply to PNG and JPEG files, and none is "
                      "given");
  if (options.outputPixels && !writesPicture)
    return error.fail("--output-pixels applies to a PNG output, and none is given");
  return !options.sampleRate || hasSound ||
         error.fail("--sample-rate applies to WAV files, and none is given");
}

bool Inputs::readFiles(const Options &options, const Bindings &bindings, Error &error) {
  InputSources sources(options, bindings, error);
  if (!sources.load())
    return false;
  for (size_t index = 0; index < owned.size(); ++index) {
    bool isSound = sources.formatOf(index) == FileFormat::Wav;
    hasSound |= isSound;
    if ((!isSound || bindings.inputs[index].rank == 0) &&
        !sources.read(index, sources.readOptionsOf(index), owned[index], fed))
      return false;
  }
  return !hasSound || readSounds(sources, bindings.inputs, error);
}

/// They come last, since another input may tell the model their rate.
bool Inputs::readSounds(InputSources &sources, const Ports &inputs, Error &error) {
  double told = 0;
  for (size_t index = 0; index < owned.size(); ++index) {
    bool isRate = inputs.media[index].isSampleRate ||
                  (inputs[index].rank == 0 && sources.formatOf(index) == FileFormat::Wav);
    if (!isRate || told > 0)
      continue;
    if (Numbers rate(owned[index].view()); rate.size() == 1 && rate[0] >= 1 && rate[0] < INT32_MAX)
      told = rate[0];
  }
  for (size_t index = 0; index < owned.size(); ++index) {
    if (sources.formatOf(index) != FileFormat::Wav || inputs[index].rank == 0)
      continue;
    ReadOptions options = sources.readOptionsOf(index);
    if (told > 0 && options.sampleRate && options.sampleRate != told)
      return error.fail("input '%s' takes sound of %u Hz, but the model is told that it has %u Hz",
                        inputs[index].name, options.sampleRate, static_cast<uint32_t>(told));
    options.sampleRate = told > 0 ? static_cast<uint32_t>(told) : options.sampleRate;
    if (!sources.read(index, options, owned[index], fed))
      return false;
  }
  return true;
}

bool Inputs::feed(tfaot_session *session, Error &error) const {
  if (tfaot_session_run(session, signature, tensors.data(), tensors.size()) == TFAOT_OK)
    return true;
  error.fail("%s%s", tfaot_session_error(session),
             areMadeUp ? " (the inputs were made up; try real ones)" : "");
  if (fed.picture.width() > 0)
    error.append(" (a picture is not resized where the input's shape is dynamic; if the model "
                 "needs one size, compile it with --input NAME=SHAPE)");
  return false;
}

} // namespace tfaot::runtime
