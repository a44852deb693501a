// Tells a file's format by its first bytes.

#pragma once

#include "runtime/main/formats/FileFormat.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

/// Enough for every magic number, and less than any .npy file has before its data.
constexpr size_t magicBytes = 12;

/// Corrects the format that `name` has by its ending. Refuses one that is not read, by its name.
bool recognize(std::string_view start, FileName &name, Error &error);

} // namespace tfaot::runtime
