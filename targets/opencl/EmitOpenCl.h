// The back ends for the three formats that OpenCL drivers take.

#pragma once

#include "targets/gpu/GpuBackend.h"

namespace tfaot {

CodeImages emitOpenClC(const BackendInput &input);
CodeImages emitSpir(const BackendInput &input);
CodeImages emitSpirV(const BackendInput &input);

} // namespace tfaot
