#include "runtime/main/Outputs.h"

#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/Json.h"
#include "runtime/main/formats/Npy.h"
#include "runtime/main/formats/Npz.h"
#include "runtime/main/formats/Quantized.h"
#include "runtime/main/formats/Strings.h"

namespace tfaot::runtime {
namespace {

/// --pixels, --mean and --std describe the input, so a range that the graph shows for the output
/// comes first.
OutputPixels pixelsOfOutput(const Options &options, const Media &media) {
  bool isBgr = options.pixels.isBgr || media.pixels.isBgr;
  if (options.outputPixels)
    return {{options.outputPixels->scale(), isBgr}, /*isCertain=*/true};
  if (media.pixels.scale && !media.isScaleStated)
    return {{media.pixels.scale, isBgr}, /*isCertain=*/true};
  std::optional<PixelScale> stated = options.pixels.statedScale();
  return {{stated ? stated : media.pixels.scale, isBgr}};
}

} // namespace

bool checkDestinations(const Options &options, const Bindings &bindings, Error &error) {
  for (const auto &[file, outputs] : bindings.outputFiles) {
    tfaot_tensor output = bindings.outputs[outputs[0]];
    if (isQuantized(bindings.outputs.media[outputs[0]].quantization))
      output.type = TFAOT_FLOAT32;
    if (file.format == FileFormat::Png &&
        !checkOutputPixels(output, pixelsOfOutput(options, bindings.outputs.media[outputs[0]]),
                           error))
      return failedAt(error, "cannot write '%s'", file.path);
    if (!checkWritable(file.path, 0, error))
      return false;
  }
  // Checking for disk space takes as long as a save, so it is done only before many calls.
  tfaot_model_info model;
  tfaot_describe_model(&model);
  return !options.saveState ||
         checkWritable(options.saveState, options.repeat > 1 ? model.state_bytes : 0, error);
}

bool Outputs::checkShapes(Error &error) const {
  for (const auto &[file, outputs] : bindings.outputFiles)
    if (file.format == FileFormat::Png &&
        !layOutOutput(realTensors[outputs[0]],
                      pixelsOfOutput(options, bindings.outputs.media[outputs[0]]), error))
      return failedAt(error, "cannot write '%s'", file.path);
  return true;
}

bool Outputs::stage(const OutputBinding &binding, OutputFiles &files, Error &error) const {
  FileContents contents;
  if (!encode(binding, contents, error) || !contents.head.isComplete(error))
    return failedAt(error, "cannot write '%s'", binding.file.path);
  return files.stage(binding.file.path, std::move(contents));
}

bool Outputs::encode(const OutputBinding &binding, FileContents &contents, Error &error) const {
  using enum FileFormat;
  FileFormat format = binding.file.format;
  bool isBinary =
      format != Json && format != Csv && format != Tsv && format != Text && format != Png;
  Array<tfaot_tensor> chosen;
  for (size_t output : binding.outputs)
    if (!chosen.push((isBinary ? tensors : realTensors)[output]))
      return error.outOfMemory();
  switch (format) {
  case Npz:
    return writeNpz(contents.head, chosen, error);
  case Json:
    writeJson(contents.head, chosen);
    return true;
  case Csv:
  case Tsv:
  case Text:
    writeCsv(contents.head, chosen[0], classes[binding.outputs[0]].labels,
             format == Csv ? ',' : '\t');
    return true;
  case Png:
    return writeImage(contents.head, chosen[0],
                      pixelsOfOutput(options, bindings.outputs.media[binding.outputs[0]]), fed,
                      error);
  default:
    if (format != Raw)
      writeNpyHeader(contents.head, chosen[0]);
    contents.tail = elementsOf(chosen[0]);
    return true;
  }
}

} // namespace tfaot::runtime
