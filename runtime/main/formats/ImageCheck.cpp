#include "runtime/main/formats/ImageCheck.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/support/Scanner.h"

namespace tfaot::runtime {
namespace {

/// EXIF is a TIFF file. Viewers ignore one that is damaged.
void findOrientation(std::string_view exif, int &orientation) {
  constexpr uint64_t orientationTag = 0x112;
  auto take = exif.starts_with("MM") ? &ByteReader::big : &ByteReader::little;
  ByteReader fields(exif, (ByteReader(exif, 4).*take)(4));
  for (uint64_t left = (fields.*take)(2); left > 0 && !fields.atEnd(); --left) {
    uint64_t tag = (fields.*take)(2);
    fields.take(6); // The type and the count.
    uint64_t value = (ByteReader(fields.take(4)).*take)(2);
    if (tag == orientationTag && value >= 1 && value <= 8)
      orientation = static_cast<int>(value);
  }
}

bool truncatedImage(Error &error) {
  return error.fail("the picture is truncated or damaged; write or copy it again");
}

bool checkPng(std::string_view bytes, int &orientation, Error &error) {
  for (ByteReader file(bytes, pngMagic.size());;) {
    std::string_view named = file.take(file.big(4) + 4);
    if (file.big(4) != crc32Of(named) || file.isOverrun())
      return truncatedImage(error);
    Scanner chunk(named);
    if (chunk.take("IEND"))
      return true;
    if (chunk.take("CgBI"))
      return error.fail("it is Apple's own kind of PNG; save the picture again");
    if (chunk.take("eXIf"))
      findOrientation(chunk.rest(), orientation);
  }
}

/// Before version 2.28, stb_image writes past the end of a table with too many codes.
bool areHuffmanTablesSound(ByteReader tables) {
  while (!tables.atEnd()) {
    tables.take(1);
    size_t codes = 0;
    for (uint8_t count : tables.take(16))
      codes += count;
    tables.take(codes);
    if (codes > 256 || tables.isOverrun())
      return false;
  }
  return true;
}

enum JpegMarker : uint8_t {
  HuffmanTables = 0xC4,
  FirstRestart = 0xD0,
  LastRestart = 0xD7,
  EndOfImage = 0xD9,
  StartOfScan = 0xDA,
  QuantizationTables = 0xDB,
  ExifSegment = 0xE1,
};

/// Passes over coded data. Returns 0 at the end of the file.
uint8_t takeMarker(ByteReader &file) {
  while (!file.atEnd()) {
    file.take(std::min(file.rest().find('\xFF'), file.rest().size() - 1) + 1);
    uint8_t byte = ByteReader(file.rest()).big(1);
    if (byte != 0 && byte != 0xFF && (byte < FirstRestart || byte > LastRestart))
      return file.big(1);
  }
  return 0;
}

bool checkJpeg(std::string_view bytes, int &orientation, Error &error) {
  bool hasCodes = false, hasSteps = false, hasScan = false;
  ByteReader file(bytes, 2);
  for (uint8_t marker = takeMarker(file); marker != EndOfImage; marker = takeMarker(file)) {
    std::string_view segment = file.take(file.big(2) - 2);
    if (file.isOverrun() ||
        (marker == HuffmanTables && !areHuffmanTablesSound(ByteReader(segment))))
      return truncatedImage(error);
    hasCodes |= marker == HuffmanTables;
    hasSteps |= marker == QuantizationTables;
    hasScan |= marker == StartOfScan && hasCodes && hasSteps;
    if (Scanner exif(segment); marker == ExifSegment && exif.take({"Exif\0\0", 6}))
      findOrientation(exif.rest(), orientation);
  }
  return hasScan || error.fail("it is damaged, or a rare kind of JPEG; save the picture again");
}

} // namespace

bool checkImage(std::string_view bytes, int &orientation, Error &error) {
  if (bytes.starts_with(pngMagic))
    return checkPng(bytes, orientation, error);
  if (bytes.starts_with(jpegMagic))
    return checkJpeg(bytes, orientation, error);
  return error.fail("it is neither PNG nor JPEG; convert it to one of them");
}

} // namespace tfaot::runtime
