// What differs between processor architectures.

#pragma once

#include "runtime/support/Text.h"

#include <cstdint>

namespace tfaot::runtime::cpu {

/// The bits of `manifest::CpuFeature` that both the processor and the OS support.
uint32_t supportedFeatures();

Text<64> processorName();

/// Tells the processor that this thread is waiting for another.
void relax();

/// While it lives, this thread rounds to nearest and flushes denormals to zero, as TensorFlow does.
class KernelFloatMode {
public:
  KernelFloatMode();
  KernelFloatMode(const KernelFloatMode &) = delete;
  ~KernelFloatMode();

private:
  uint32_t saved;
};

} // namespace tfaot::runtime::cpu
