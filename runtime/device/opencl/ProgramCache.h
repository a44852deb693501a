// Programs that a driver has built, kept on disk. Whatever goes wrong here is only a miss.

#pragma once

#include "runtime/device/opencl/Formats.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime::opencl {

struct BuiltProgram {
  /// Which of the ranked binaries it was built from.
  uint64_t choice = 0;
  /// In the driver's own form.
  Array<uint8_t> code;
};

/// One entry stands for a whole ranking, so a warm start skips the binaries that failed, too.
class ProgramCache {
public:
  void open(const DeviceInfo &device, const Array<const manifest::GpuBinary *> &binaries);

  bool read(BuiltProgram &built) const;
  /// Whether `write` can succeed. Some drivers take long to hand a program over.
  bool prepareToWrite() const;
  void write(const BuiltProgram &built) const;

private:
  os::Path entryPath() const;

  /// Empty if there is no cache.
  os::Path folder;
  uint64_t key = 0;
};

} // namespace tfaot::runtime::opencl
