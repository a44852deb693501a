// The decoders of stb_image, by Sean Barrett and others, which is in the public domain.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <span>
#include <string_view>

namespace tfaot::runtime {

struct DecodedImage {
  struct Release {
    void operator()(void *samples) const { os::release(samples); }
  };

  /// By row, column and channel. They are uint16_t if it `has16Bits`, and otherwise uint8_t.
  std::unique_ptr<void, Release> samples;
  int width = 0;
  int height = 0;
  /// Grey or RGB, and then perhaps alpha.
  int channels = 0;
  bool has16Bits = false;
};

/// stb_image validates too little, so the file must have passed `checkImage`.
bool decodeImage(std::string_view bytes, DecodedImage &image, Error &error);

} // namespace tfaot::runtime
