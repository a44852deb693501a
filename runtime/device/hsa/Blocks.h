// Memory from ROCr. Blocks outlive sessions, and any session in the process may take a spare one.

#pragma once

#include "runtime/device/hsa/Discovery.h"

namespace tfaot::runtime::hsa {

/// These return null after saying why not.
void *takeDeviceBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error);
/// Both the host and `device` may use it.
void *takeHostBlock(const Api &api, const DeviceInfo &device, size_t bytes, Error &error);

/// No kernel may still be using it. Ignores null.
void spareBlock(void *address);

/// Gives the spare blocks of `device` back to ROCr. A gfx8 chip keeps them: on Polaris, freeing
/// memory and being given the same address again has led to wrong results.
void freeSpareBlocks(const Api &api, const DeviceInfo &device);

} // namespace tfaot::runtime::hsa
