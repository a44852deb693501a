#include "runtime/main/InputFile.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/ImageCheck.h"
#include "runtime/main/formats/Json.h"
#include "runtime/main/formats/Npy.h"
#include "runtime/main/formats/Npz.h"
#include "runtime/main/formats/Raw.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Wav.h"

namespace tfaot::runtime {
namespace {

bool cannotReadFile(const char *path, Error &error) {
  return error.fail("cannot read '%s': %s", path, os::fileError().data());
}

/// `start` has as many bytes as the magic of .npy. That wins over any name, since an output is
/// written as .npy under most.
FileFormat recognize(std::string_view start, FileFormat named) {
  using enum FileFormat;
  if (start == npyMagic)
    return Npy;
  if (named != Unknown && named != Npy)
    return named;
  if (start.starts_with("PK"))
    return Npz;
  if (start.starts_with("\x89PNG") || start.starts_with(jpegMagic))
    return Png;
  if (start.starts_with("RIFF"))
    return Wav;
  if (start.starts_with('[') || start.starts_with('{'))
    return Json;
  return npyMagic.starts_with(start) ? Npy : named;
}

} // namespace

bool readToEnd(const os::File &file, const char *path, Array<char> &bytes, Error &error) {
  constexpr size_t step = 1 << 16;
  if (!file.isOpen())
    return cannotReadFile(path, error);
  for (std::optional<size_t> count = step; count == step;) {
    if (!bytes.resize(bytes.size() + step))
      return error.fail("'%s' is too large for memory", path);
    count = file.read(bytes.end() - step, step);
    if (!count)
      return cannotReadFile(path, error);
    bytes.truncate(bytes.end() - step + *count);
  }
  return true;
}

bool InputFile::load() {
  char first[npyMagic.size()];
  std::optional<size_t> count = file.isOpen() ? file.read(first, sizeof(first)) : std::nullopt;
  std::string_view start(first, count.value_or(0));
  // A stray file or folder called 1 must not change what 1 means.
  isValue = name.format == FileFormat::Unknown && start != npyMagic && isLiteral(name.path);
  if (isValue)
    return true;
  if (!count)
    return cannotReadFile(name.path, error);
  name.format = recognize(start, name.format);
  if (name.format == FileFormat::Unknown)
    return error.fail("'%s' is not a .npy file, nor .npz, PNG, JPEG, WAV or JSON; if it is a table "
                      "or raw bytes, put csv: or raw: before its name",
                      name.path);
  if (!appendBytes(bytes, start))
    return error.outOfMemory();
  return name.format == FileFormat::Npy || readToEnd(file, name.path, bytes, error);
}

bool InputFile::read(const Request &request, OwnedTensor &tensor) {
  if (request.count > 1 && !name.isBundle())
    return error.fail("'%s' holds one array, but %zu inputs are left", name.path, request.count);
  if (name.format == FileFormat::Npy)
    return readNpy(viewOf(bytes), &file, name.path, tensor, error);
  return decode(request, tensor) ||
         failedAt(error, "input '%s' from '%s'", request.input.name, name.path);
}

bool InputFile::decode(const Request &request, OwnedTensor &tensor) {
  using enum FileFormat;
  if (isValue)
    return readLiteral(name.path, request.input, tensor, error);
  switch (name.format) {
  case Npz:
    return readNpz(viewOf(bytes), request, tensor, error);
  case Json:
    return readJson(viewOf(bytes), request, tensor, error);
  case Png:
  case Jpeg:
    return readImage(viewOf(bytes), request.input, pixels, tensor, fed, error);
  case Wav:
    return decodeSound(request.input, tensor);
  case Raw:
  case Bin:
    return readRaw(viewOf(bytes), request.input, tensor, error);
  default:
    return readCsv(viewOf(bytes), request.input, tensor, error);
  }
}

bool InputFile::decodeSound(const tfaot_tensor &input, OwnedTensor &tensor) {
  size_t silence = 0;
  if (!readWav(viewOf(bytes), input, tensor, silence, error))
    return false;
  if (silence > 0)
    warn("'%s' is short for input '%s', so %zu samples of silence follow it", name.path, input.name,
         silence);
  return true;
}

} // namespace tfaot::runtime
