#include "runtime/main/formats/Magic.h"

#include "runtime/main/formats/ImageCheck.h"
#include "runtime/main/formats/Npy.h"

namespace tfaot::runtime {
namespace {

using namespace std::string_view_literals;

/// A ? stands for any byte.
bool hasMagic(std::string_view start, std::string_view magic) {
  auto matches = [](char wanted, char found) { return wanted == '?' || wanted == found; };
  return start.size() >= magic.size() &&
         std::equal(magic.begin(), magic.end(), start.begin(), matches);
}

bool refuseForeignFormat(std::string_view start, const char *path, Error &error) {
  constexpr const char *picture = "convert it to PNG or JPEG", *sound = "convert it to WAV";
  constexpr const char *table = "save it as CSV or .npy";
  static constexpr struct {
    std::string_view magic;
    const char *name, *remedy;
  } formats[] = {{"BM????\0\0\0\0"sv, "a BMP picture", picture},
                 {"GIF87a", "a GIF picture", picture},
                 {"GIF89a", "a GIF picture", picture},
                 {"II*\0"sv, "a TIFF picture", picture},
                 {"MM\0*"sv, "a TIFF picture", picture},
                 {"II+\0"sv, "a TIFF picture", picture},
                 {"MM\0+"sv, "a TIFF picture", picture},
                 {"RIFF????WEBP", "a WebP picture", picture},
                 {"????ftypavi", "an AVIF picture", picture},
                 {"????ftyphei", "a HEIC picture", picture},
                 {"????ftypM4A", "an M4A sound", sound},
                 {"fLaC", "a FLAC sound", sound},
                 {"OggS", "an Ogg sound", sound},
                 {"ID3?\0"sv, "an MP3 sound", sound},
                 {"\xFF\xFB", "an MP3 sound", sound},
                 {"FORM????AIF", "an AIFF sound", sound},
                 {"\xD0\xCF\x11\xE0", "an Excel 97 workbook", table},
                 {"PAR1\x15", "a Parquet table", table},
                 {"\x89HDF", "an HDF5 file", table},
                 {"\x1F\x8B", "compressed by gzip", "unpack it"}};
  for (const auto &[magic, name, remedy] : formats)
    if (hasMagic(start, magic))
      return error.fail("'%s' is %s, which is not read; %s", path, name, remedy);
  return true;
}

FileFormat formatOfMagic(std::string_view start) {
  using enum FileFormat;
  if (start.starts_with("PK"))
    return Npz;
  if (start.starts_with("\x89PNG") || start.starts_with(jpegMagic))
    return Png;
  if (start.starts_with("RIFF"))
    return Wav;
  if (start.starts_with('[') || start.starts_with('{'))
    return Json;
  return npyMagic.starts_with(start) ? Npy : Unknown;
}

} // namespace

bool recognize(std::string_view start, FileName &name, Error &error) {
  using enum FileFormat;
  // No other format starts so, and raw bytes that do are a .npy file under another name.
  if (start.starts_with(npyMagic)) {
    name.format = Npy;
    return true;
  }
  if (name.format != Raw && !refuseForeignFormat(start, name.path, error))
    return false;
  if (FileFormat found = formatOfMagic(start);
      found != Unknown && (name.format == Unknown || name.format == Npy))
    name.format = found;
  return name.format != Unknown ||
         error.fail("'%s' is not a .npy file, nor .npz, PNG, JPEG, WAV or JSON; if it is a table "
                    "or raw bytes, put csv: or raw: before its name",
                    name.path);
}

} // namespace tfaot::runtime
