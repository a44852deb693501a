#include "runtime/main/Outputs.h"

#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/Json.h"
#include "runtime/main/formats/Npy.h"
#include "runtime/main/formats/Npz.h"
#include "runtime/main/formats/Strings.h"

namespace tfaot::runtime {

bool Outputs::stage(const OutputBinding &binding, OutputFiles &files, Error &error) const {
  FileContents contents;
  if (!encode(binding, contents, error) || !contents.head.isComplete(error))
    return failedAt(error, "cannot write '%s'", binding.file.path);
  return files.stage(binding.file.path, std::move(contents));
}

bool Outputs::encode(const OutputBinding &binding, FileContents &contents, Error &error) const {
  using enum FileFormat;
  Array<tfaot_tensor> chosen;
  for (size_t output : binding.outputs)
    if (!chosen.push(tensors[output]))
      return error.outOfMemory();
  switch (FileFormat format = binding.file.format) {
  case Npz:
    return writeNpz(contents.head, chosen, error);
  case Json:
    writeJson(contents.head, chosen);
    return true;
  case Csv:
  case Tsv:
    writeCsv(contents.head, chosen[0], classes[binding.outputs[0]].labels,
             format == Csv ? ',' : '\t');
    return true;
  case Png: {
    bool isClipped = false;
    bool isWritten = writeImage(contents.head, chosen[0], pixels, fed, isClipped, error);
    if (isClipped)
      warn("much of output '%s' is beyond black or white; if its pixels go to 255, give --std 1",
           chosen[0].name);
    return isWritten;
  }
  default:
    if (format != Raw)
      writeNpyHeader(contents.head, chosen[0]);
    contents.tail = elementsOf(chosen[0]);
    return true;
  }
}

} // namespace tfaot::runtime
