#include "runtime/main/formats/Png.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Deflate.h"
#include "runtime/main/formats/ImageCheck.h"

namespace tfaot::runtime {
namespace {

void putChunk(Printer &file, std::string_view name, std::string_view contents) {
  putBig(file, contents.size(), 4);
  file.put(name);
  file.put(contents);
  putBig(file, crc32Of(contents, crc32Of(name)), 4);
}

/// Each byte becomes its difference from the one above, which repeats more often.
void filterRows(Printer &filtered, std::string_view samples, size_t rowBytes) {
  constexpr char upFilter = 2;
  for (size_t place = 0; place < samples.size(); ++place) {
    if (place % rowBytes == 0)
      filtered.put(upFilter);
    filtered.put(
        static_cast<char>(samples[place] - (place < rowBytes ? 0 : samples[place - rowBytes])));
  }
}

} // namespace

bool writePng(Printer &file, const Raster &raster, std::string_view samples, Error &error) {
  // A chunk must stay under 2 GiB even if nothing shrinks.
  constexpr size_t maxBytes = 1 << 29;
  if (samples.size() > maxBytes)
    return error.fail("the picture is too large for PNG");
  constexpr int grey = 0, rgb = 2, rgba = 6;
  Printer header, filtered, stream;
  putBig(header, raster.width, 4);
  putBig(header, raster.height, 4);
  putBig(header, 8 * raster.sampleBytes, 1);
  putBig(header, raster.channels == 1 ? grey : raster.channels == 3 ? rgb : rgba, 1);
  putBig(header, 0, 3); // Deflate, the usual filters, and no interlacing.
  filterRows(filtered, samples, samples.size() / raster.height);
  writeZlib(stream, filtered.getText());
  file.put(pngMagic);
  putChunk(file, "IHDR", header.getText());
  putChunk(file, "IDAT", stream.getText());
  putChunk(file, "IEND", "");
  return header.isComplete(error) && filtered.isComplete(error) && stream.isComplete(error);
}

} // namespace tfaot::runtime
