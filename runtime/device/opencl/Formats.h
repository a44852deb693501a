// The forms in which OpenCL takes a program, and what each asks of a driver.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/opencl/Discovery.h"

#include <array>
#include <optional>

namespace tfaot::runtime::opencl {

using Formats = std::array<manifest::BinaryFormat, 3>;

/// Best first.
Formats formatsFor(const DeviceInfo &device);

const char *nameFormat(manifest::BinaryFormat format);

/// Whether the driver says that it reads the format. Drivers crash on one that they do not.
bool checkFormat(manifest::BinaryFormat format, const DeviceInfo &device, Error &error);

/// No `format` stands for what the driver itself has built before.
Text<96> buildOptions(std::optional<manifest::BinaryFormat> format, const DeviceInfo &device);

} // namespace tfaot::runtime::opencl
