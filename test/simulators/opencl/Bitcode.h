// The start of LLVM bitcode, as an old reader sees it.

#pragma once

#include <string>
#include <string_view>

namespace tfaot::simulator::opencl {

constexpr std::string_view bitcodeMagic = "BC\xC0\xDE";

/// Empty if there is none, or the bitcode is in a later form than LLVM 3.2's.
std::string readTriple(std::string_view bitcode);

} // namespace tfaot::simulator::opencl
