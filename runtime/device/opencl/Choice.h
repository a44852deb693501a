// Which of the program's binaries a device may be handed, judged by what it says of itself.

#pragma once

#include "runtime/device/opencl/Formats.h"

namespace tfaot::runtime::opencl {

/// Why each format failed. A format's last binary has the lowest requirements, so its reason is the
/// one reported.
class Reasons {
public:
  void set(manifest::BinaryFormat format, const Error &reason);
  /// Gives each reason once, and returns false.
  bool report(Error &error) const;

private:
  std::array<Text<1024>, static_cast<size_t>(manifest::BinaryFormat::MAX) + 1> byFormat;
};

/// Lists the binaries to try, best first, and notes why others are left out. Fails if none is left.
bool rankBinaries(const manifest::Manifest &manifest, const DeviceInfo &device,
                  Array<const manifest::GpuBinary *> &binaries, Reasons &reasons, Error &error);

/// The first of those. Returns null after saying what is lacking.
const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error);

} // namespace tfaot::runtime::opencl
