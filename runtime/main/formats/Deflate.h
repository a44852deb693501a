// A small compressor: the latest match of three bytes, in Deflate's fixed codes (RFC 1951).

#pragma once

#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// Takes less than 4 GiB.
void writeZlib(Printer &stream, std::string_view bytes);

} // namespace tfaot::runtime
