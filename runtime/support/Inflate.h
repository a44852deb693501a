// stb_image's decoder of deflate.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tfaot::runtime {

/// Deflate's maximum compression ratio.
constexpr uint64_t maxDeflation = 1032;

/// Returns whether the stream fills `to` exactly. A few bytes of any value must follow it.
bool inflateInto(std::span<char> to, std::string_view stream);

} // namespace tfaot::runtime
