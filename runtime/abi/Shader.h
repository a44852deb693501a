// How a Vulkan shader gets its arguments. It needs no more than Vulkan 1.0 promises.
//
// Binding 0 is the launch's record: its status word, and then the parameters that do not fit in the
// push constants. The other bindings are the tensors, in order. A kernel with more tensors than the
// binary's `windows` gets that many bindings instead, each of which may hold several tensors.

#pragma once

#include <stdint.h>

namespace tfaot::shader {

/// The parameters are words. After these comes one for each tensor, and then two for each scalar.
enum Parameter : uint8_t {
  /// A grid may be dispatched in pieces.
  FirstGroup,
  /// The length of a last loop, which shows whether the driver still finishes loops.
  ProbeLength,
  FirstTensor,
};

constexpr uint32_t pushedWords = 32;

/// A tensor's word has its offset within its binding, in units of this many bytes.
constexpr uint32_t offsetUnit = 16;
/// The bits from here on have the number of its window.
constexpr uint32_t windowShift = 28;

/// The status if that last loop was cut short.
constexpr int32_t loopWasCut = -1;

constexpr bool usesWindows(uint32_t tensors, uint32_t windows) {
  return windows != 0 && tensors > windows;
}

} // namespace tfaot::shader
