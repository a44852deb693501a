// One of the program's binaries, built for a device.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/opencl/Discovery.h"

namespace tfaot::runtime::opencl {

/// The first binary that asks no more than the device says it has. Returns null after saying what
/// is lacking.
const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error);

class Kernels {
public:
  Kernels(const Api &api, const DeviceInfo &device, Error &error)
      : api(api), device(device), error(error) {}
  Kernels(const Kernels &) = delete;
  ~Kernels() { unload(); }

  /// Builds the first binary all of whose kernels can run on the device.
  bool load(const manifest::Manifest &manifest, Context context);
  void unload();

  const manifest::GpuBinary &getBinary() const { return *binary; }
  Kernel operator[](size_t index) const { return kernels[index]; }

private:
  bool build(Context context);
  bool reportBuildFailure(Status status);
  bool createKernels(const manifest::Plan &plan);
  bool checkLimits(Kernel kernel, const char *name, size_t groupSize);

  const Api &api;
  const DeviceInfo &device;
  Error &error;
  const manifest::GpuBinary *binary = nullptr;
  Program program = nullptr;
  Array<Kernel> kernels;
};

} // namespace tfaot::runtime::opencl
