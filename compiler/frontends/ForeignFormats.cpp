#include "compiler/frontends/ForeignFormats.h"

#include <string_view>

using namespace llvm;
using namespace std::string_view_literals;

namespace {

struct ForeignFormat {
  size_t offset;
  std::string_view magic;
  StringLiteral explanation;
};

constexpr StringLiteral kArchive = "an archive; unpack it and pass the model inside";
constexpr ForeignFormat kForeignFormats[] = {
    {0, "\x89HDF", "a Keras HDF5 file; load it in Keras and write a SavedModel with export()"},
    {4, "TFL3", "a TensorFlow Lite model, which cannot be read from a pipe; pass its path"},
    {0, "\x93NUMPY", "a NumPy array; pass the model here, and arrays to the compiled program"},
    {0, "version https://git-lfs", "a Git LFS pointer; run 'git lfs pull' to get the model"},
    {0, "model_checkpoint_path:", "a list of checkpoints; pass the .meta file of one of them"},
    {0, "<!DOCTYPE", "a web page; download the raw file instead"},
    {0, "<html", "a web page; download the raw file instead"},
    {0, "\177ELF", "an executable; pass the model that it was compiled from"},
    {30, "metadata.json", "a .keras file; load it in Keras and write a SavedModel with export()"},
    {0, "PK\x03\x04", kArchive},
    {0, "\x1f\x8b", kArchive},
    {0, "BZh", kArchive},
    {0, "\3757zXZ", kArchive},
    {0, "7z\xbc\xaf", kArchive},
    {0, "\x28\xb5\x2f\xfd", kArchive},
    {257, "ustar\0"sv, kArchive},
    {257, "ustar  \0"sv, kArchive},
};

/// ONNX has no magic number. It starts with the tag of its IR version, which is 3 or more, where a
/// SavedModel has the same tag and a 1.
bool isOnnx(StringRef bytes) {
  return bytes.size() > 2 && bytes[0] == '\x08' && bytes[1] >= 3 &&
         StringRef("\x12\x1a\x22\x28\x32\x3a").contains(bytes[2]);
}

} // namespace

std::optional<StringRef> tfaot::identifyForeignFormat(StringRef bytes) {
  for (const ForeignFormat &format : kForeignFormats)
    if (bytes.ltrim("\r\n").substr(format.offset).starts_with_insensitive(format.magic))
      return format.explanation;
  if (isOnnx(bytes))
    return "an ONNX model; pass the TensorFlow model that it was converted from";
  return std::nullopt;
}
