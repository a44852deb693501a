#include "runtime/main/InputFile.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Json.h"
#include "runtime/main/formats/Magic.h"
#include "runtime/main/formats/Npy.h"
#include "runtime/main/formats/Npz.h"
#include "runtime/main/formats/Quantized.h"
#include "runtime/main/formats/Raw.h"
#include "runtime/main/formats/Shapes.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/main/formats/Wav.h"

namespace tfaot::runtime {
namespace {

bool cannotReadFile(const char *path, Error &error) {
  return error.fail("cannot read '%s': %s", path, os::fileError().data());
}

/// Appends that many bytes, or fewer at the file's end.
bool readMore(const os::File &file, size_t wanted, Array<char> &bytes, const char *path,
              Error &error) {
  if (!file.isOpen())
    return cannotReadFile(path, error);
  if (!bytes.resize(bytes.size() + wanted))
    return error.fail("'%s' is too large for memory", path);
  std::optional<size_t> count = file.read(bytes.end() - wanted, wanted);
  bytes.truncate(bytes.end() - wanted + count.value_or(0));
  return count || cannotReadFile(path, error);
}

bool convertForInput(OwnedTensor &tensor, tfaot_type type, const ReadOptions &options,
                     Error &error) {
  return isQuantized(options.quantization) ? quantize(tensor, type, options.quantization, error)
                                           : convertElements(tensor, type, error);
}

} // namespace

bool readToEnd(const os::File &file, const char *path, Array<char> &bytes, Error &error) {
  constexpr size_t step = 1 << 16;
  for (size_t full = bytes.size(); bytes.size() == full; full += step)
    if (!readMore(file, step, bytes, path, error))
      return false;
  return true;
}

bool InputFile::load(Error &error) {
  os::File file = os::File::openToRead(name.path);
  bool isRead = readMore(file, magicBytes, bytes, name.path, error);
  // A stray file or folder called 1 must not change what 1 means.
  isValue = name.format == FileFormat::Unknown && !viewOf(bytes).starts_with(npyMagic) &&
            isLiteral(name.path);
  if (isValue)
    return true;
  if (!isRead || !recognize(viewOf(bytes), name, error))
    return false;
  return name.format == FileFormat::Npy ? loadArrays(file, error)
                                        : readToEnd(file, name.path, bytes, error);
}

bool InputFile::loadArrays(const os::File &file, Error &error) {
  do {
    if (!arrays.push({}))
      return error.outOfMemory();
    if (!readNpy(viewOf(bytes), &file, name.path, arrays.end()[-1], error))
      return false;
    bytes.clear();
    if (!readMore(file, npyMagic.size(), bytes, name.path, error))
      return false;
  } while (viewOf(bytes) == npyMagic && arrays.size() < uses);
  if (viewOf(bytes) == npyMagic)
    return error.fail("'%s' holds more than %zu array(s), and the rest would be lost; join them "
                      "with numpy.concatenate, or give the file once for each input that it holds",
                      name.path, uses);
  if (!bytes.empty())
    return error.fail("'%s' goes on after its array; write it again with numpy.save", name.path);
  return arrays.size() == uses || (arrays.size() == 1 && !os::isStream(name.path)) ||
         error.fail("'%s' is given %zu times, but holds %zu array(s)", name.path, uses,
                    arrays.size());
}

bool InputFile::read(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
                     FedPicture &fed, Error &error) {
  if (request.count > 1 && !name.isBundle())
    return error.fail("'%s' holds one array, but %zu inputs are left", name.path, request.count);
  size_t silence = 0;
  // A large array is in memory only once.
  if (arrays.size() == uses)
    tensor = std::move(arrays[options.array]);
  else if (!decode(request, options, tensor, fed, silence, error))
    return blame(request, error);
  if (silence > 0)
    warn("'%s' is short for input '%s', so %zu samples of silence follow it", name.path,
         request.input.name, silence);
  return convertForInput(tensor, request.input.type, options, error) || blame(request, error);
}

bool InputFile::fits(const Request &request, const ReadOptions &options, bool isExact,
                     Error &error) const {
  const tfaot_tensor &input = request.input;
  error.clear();
  if (name.format == FileFormat::Npy && !allowsShape(input, arrays[options.array].shape))
    return false;
  if (isExact && name.format != FileFormat::Npy && name.format != FileFormat::Npz)
    return false;
  OwnedTensor tensor;
  FedPicture fed;
  size_t silence = 0;
  if (!decode(request, options, tensor, fed, silence, error) ||
      (!isExact && !convertForInput(tensor, input.type, options, error)))
    return blame(request, error);
  return tensor.type == input.type && allowsShape(input, tensor.shape);
}

/// For a quantized input, only a raw file and an array can hold the integers.
bool InputFile::decode(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
                       FedPicture &fed, size_t &silence, Error &error) const {
  if (!isQuantized(options.quantization) || name.format == FileFormat::Raw)
    return decodeAs(request, options, tensor, fed, silence, error);
  tfaot_tensor real = request.input;
  real.type = TFAOT_FLOAT32;
  ReadOptions snapped = options;
  if (options.pixels.scale)
    snapped.pixels.scale =
        snapToBytes(*options.pixels.scale, request.input.type, options.quantization);
  return decodeAs({real, request.inputs, request.count, request.place}, snapped, tensor, fed,
                  silence, error);
}

bool InputFile::decodeAs(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
                         FedPicture &fed, size_t &silence, Error &error) const {
  using enum FileFormat;
  if (isValue)
    return readLiteral(name.path, request.input, tensor, error);
  switch (name.format) {
  case Npy:
    return tensor.copy(arrays[options.array].view()) || error.outOfMemory();
  case Npz:
    return readNpz(viewOf(bytes), request, tensor, error);
  case Json:
    return readJson(viewOf(bytes), request, tensor, error);
  case Png:
  case Jpeg:
    return readImage(viewOf(bytes), request.input, options.pixels, tensor, fed, error);
  case Wav:
    return readWav(viewOf(bytes), request.input, options.sampleRate, tensor, silence, error);
  case Raw:
    return readRaw(viewOf(bytes), request.input, tensor, error);
  default:
    return readCsv(viewOf(bytes), request, options.table, tensor, error);
  }
}

bool InputFile::blame(const Request &request, Error &error) const {
  return failedAt(error, "input '%s' from '%s'", request.input.name, name.path);
}

} // namespace tfaot::runtime
