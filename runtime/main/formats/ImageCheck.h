// Walks a PNG or JPEG file for the damage and the metadata that the decoder overlooks.

#pragma once

#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

constexpr std::string_view pngMagic = "\x89PNG\r\n\x1A\n";
constexpr std::string_view jpegMagic = "\xFF\xD8\xFF";

/// Sets `orientation` to EXIF's number, from 1 to 8, if the file has one.
bool checkImage(std::string_view bytes, int &orientation, Error &error);

} // namespace tfaot::runtime
