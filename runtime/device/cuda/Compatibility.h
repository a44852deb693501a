// Which of the program's cubins and PTX a card and its driver can load.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/cuda/Discovery.h"

namespace tfaot::runtime::cuda {

/// The newest PTX that the card and its driver take, or null.
const manifest::GpuBinary *bestPtx(const manifest::Manifest &manifest, const DeviceInfo &device);

/// The best cubin, else the best PTX. Returns null after reporting the cause and the remedy.
const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error);

} // namespace tfaot::runtime::cuda
