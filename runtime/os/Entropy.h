// Entropy, for seeding random ops.

#pragma once

#include <cstdint>

namespace tfaot::runtime::os {

/// Bits that differ in each call and each process. They are not fit for cryptography.
uint64_t entropy();

uint32_t processId();

} // namespace tfaot::runtime::os
