// One of the program's binaries, built for a device.

#pragma once

#include "runtime/device/gpu/ProgramCache.h"
#include "runtime/device/opencl/Formats.h"

namespace tfaot::runtime::opencl {

class Kernels {
public:
  Kernels(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &device,
          Error &error)
      : manifest(manifest), api(api), device(device), error(error) {}
  Kernels(const Kernels &) = delete;
  ~Kernels() { unload(); }

  /// Takes the first binary all of whose kernels can run on the device. Warns if the driver failed
  /// on a format that it claims to read.
  bool load(Context context, Text<1024> &warning);
  void unload();
  /// Saves what `load` had to build, once. Call it after kernels have run, since some drivers
  /// finish compiling only then.
  void saveToCache();

  const manifest::GpuBinary &getBinary() const { return *binary; }
  Kernel operator[](size_t index) const { return kernels[index]; }

private:
  void openCache(const Array<const manifest::GpuBinary *> &binaries);
  bool loadCached(Context context, const Array<const manifest::GpuBinary *> &binaries);
  bool createProgram(Context context);
  bool createFromBytes(Context context, std::span<const uint8_t> code);
  bool checkTaken(Status status);
  bool build(std::optional<manifest::BinaryFormat> format);
  bool createKernels();
  bool checkLimits(Kernel kernel, const char *name, size_t groupSize);

  const manifest::Manifest &manifest;
  const Api &api;
  const DeviceInfo &device;
  Error &error;
  const manifest::GpuBinary *binary = nullptr;
  Program program = nullptr;
  Array<Kernel> kernels;

  ProgramCache cache;
  /// The rank of the binary, if it was built here and is yet to be saved.
  std::optional<uint64_t> unsavedChoice;
};

} // namespace tfaot::runtime::opencl
