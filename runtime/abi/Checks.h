// A run-time check that the runtime tells from the others, by the end of its message.

#pragma once

#include <string_view>

namespace tfaot {

/// The input is sound, so a device with wider indices may be tried.
inline constexpr std::string_view narrowIndexMessage =
    "a tensor has 2^31 elements or more, which only a 64-bit CPU can count";

} // namespace tfaot
