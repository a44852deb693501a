// Writes PNG files with stb_image_write, by Sean Barrett and others, which is in the public domain.

#pragma once

#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

struct Raster {
  size_t width, height;
  /// Grey, RGB or RGBA.
  size_t channels;
  size_t sampleBytes;
};

/// The samples are big-endian, by row, column and channel.
bool writePng(Printer &file, const Raster &raster, std::string_view samples, Error &error);

} // namespace tfaot::runtime
