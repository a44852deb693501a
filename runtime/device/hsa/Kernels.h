// The program's code object for a chip, loaded on a card.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/hsa/Discovery.h"

namespace tfaot::runtime::hsa {

/// The code object for exactly this chip. Returns null after reporting the cause and the remedy.
const manifest::GpuBinary *chooseBinary(const manifest::Manifest &manifest,
                                        const DeviceInfo &device, Error &error);

/// `alignment` is a power of two.
constexpr size_t alignUp(size_t offset, size_t alignment) {
  return (offset + alignment - 1) & -alignment;
}

struct Kernel {
  uint64_t object = 0;
  uint32_t groupBytes = 0;
  /// With each argument aligned to its size.
  size_t argumentBytes = 0;
};

class Kernels {
public:
  Kernels(const Api &api, const DeviceInfo &device, Error &error)
      : api(api), device(device), error(error) {}
  Kernels(const Kernels &) = delete;
  ~Kernels();

  bool load(const manifest::Plan &plan, const manifest::GpuBinary &binary);

  const Kernel &operator[](size_t index) const { return kernels[index]; }

private:
  bool loadCodeObject(const manifest::GpuBinary &binary);
  Status loadImage(std::span<const uint8_t> image);
  bool addKernel(const manifest::Kernel &description, const manifest::GpuBinary &binary);

  const Api &api;
  const DeviceInfo &device;
  Error &error;
  /// The code object as ROCm 4.0 and older take it, if they refused the original.
  Array<uint8_t> relabelled;
  Reader reader{};
  Executable executable{};
  Array<Kernel> kernels;
};

} // namespace tfaot::runtime::hsa
