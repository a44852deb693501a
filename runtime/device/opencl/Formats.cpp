#include "runtime/device/opencl/Formats.h"

namespace tfaot::runtime::opencl {

using manifest::BinaryFormat;

Formats formatsFor(const DeviceInfo &device) {
  if (device.mishandlesBinaries)
    return {BinaryFormat::OpenClC, BinaryFormat::SpirV, BinaryFormat::Spir};
  return {BinaryFormat::SpirV, BinaryFormat::Spir, BinaryFormat::OpenClC};
}

const char *nameFormat(BinaryFormat format) {
  if (format == BinaryFormat::OpenClC)
    return "OpenCL C";
  return format == BinaryFormat::Spir ? "SPIR" : "SPIR-V";
}

bool checkFormat(BinaryFormat format, const DeviceInfo &device, Error &error) {
  if (format == BinaryFormat::SpirV && !device.createWithIl)
    return error.fail(TFAOT_ERROR_DEVICE, "its driver takes no SPIR-V");
  if (format == BinaryFormat::Spir && !device.takesSpir)
    return error.fail(TFAOT_ERROR_DEVICE, "its driver takes no SPIR 1.2");
  return true;
}

Text<96> buildOptions(std::optional<BinaryFormat> format, const DeviceInfo &device) {
  Text<96> options;
  if (format == BinaryFormat::OpenClC)
    options.assign("-w");
  if (format == BinaryFormat::Spir)
    options.assign("-x spir -spir-std=1.2");
  // Division may otherwise be off by 2.5 units in the last place, which shows once it is rounded.
  if (device.canRoundDivision)
    options.append("%s-cl-fp32-correctly-rounded-divide-sqrt", options.empty() ? "" : " ");
  return options;
}

} // namespace tfaot::runtime::opencl
