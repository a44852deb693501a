#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

GpuBackend backendFor(const GpuTarget &target);

} // namespace tfaot
