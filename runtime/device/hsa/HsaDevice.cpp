// An AMD card under ROCr: a buffer is an address in the card's memory, which the host never
// touches.

#include "runtime/device/gpu/GpuDriver.h"
#include "runtime/device/hsa/Blocks.h"
#include "runtime/device/hsa/Queue.h"

#include <cstring>

namespace tfaot::runtime::hsa {
namespace {

/// Copies that are waited for pass through a block of this size, which takes far longer to copy
/// than to start copying. ROCr would otherwise pin the caller's pages each time, and the weights'
/// are read-only.
constexpr size_t relayBytes = size_t{4} << 20;

class HsaDevice final : public GpuDevice {
public:
  HsaDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
            Error &error)
      : GpuDevice(manifest, error), api(api), info(info), kernels(this->api, this->info, error),
        queue(this->api, this->info) {}

  ~HsaDevice() override {
    stop();
    spareBlock(relay);
  }

  bool open() {
    const manifest::GpuBinary *binary = chooseBinary(manifest, info, error);
    if (!binary || !kernels.load(planOf(manifest, *binary), *binary) || !queue.open(error))
      return false;
    properties.memory = static_cast<uint64_t>(info.agent);
    relay = takeHostBlock(api, info, relayBytes, error);
    return relay && start(*binary, {.workItems = UINT32_MAX});
  }

  tfaot_buffer *allocate(size_t bytes) override {
    return static_cast<tfaot_buffer *>(takeDeviceBlock(api, info, inWholeCells(bytes), error));
  }

  /// After a failure nothing tells when kernels have stopped, so nobody gets the block again.
  void release(tfaot_buffer *buffer) override {
    if (queue.drain() == success)
      spareBlock(buffer);
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return copyInPieces(bytes, "copy to the device", [&](size_t done, size_t piece) {
      memcpy(relay, static_cast<const char *>(from) + done, piece);
      return api.hsa_memory_copy(reinterpret_cast<char *>(to) + done, relay, piece);
    });
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return copyInPieces(bytes, "copy from the device", [&](size_t done, size_t piece) {
      Status status =
          api.hsa_memory_copy(relay, reinterpret_cast<char *>(from) + offset + done, piece);
      if (status == success)
        memcpy(static_cast<char *>(to) + done, relay, piece);
      return status;
    });
  }

  bool startTimers() override { return check(queue.startTimers(), "time the kernels", error); }

private:
  bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid,
                int64_t *nanoseconds) override {
    return runs(queue.dispatch(kernels[kernel], arguments, grid, nanoseconds));
  }

  void *allocateStaging(size_t bytes) override {
    Error ignored;
    return takeHostBlock(api, info, bytes, ignored);
  }

  void releaseStaging(void *block) override { release(static_cast<tfaot_buffer *>(block)); }

  bool upload(tfaot_buffer *to, const void *piece, size_t bytes) override {
    return runs(queue.copy(to, info.agent, piece, info.hostAgent, bytes));
  }

  bool download(void *piece, tfaot_buffer *from, size_t offset, size_t bytes) override {
    const char *address = reinterpret_cast<char *>(from) + offset;
    return runs(queue.copy(piece, info.hostAgent, address, info.agent, bytes));
  }

  bool finish() override { return runs(queue.drain()); }

  bool runs(Status status) { return check(status, "run the kernels", error); }

  /// These copies know nothing of the queue, so it must finish first.
  template <typename Copy>
  bool copyInPieces(size_t bytes, const char *action, Copy copy) {
    if (!finish())
      return false;
    for (size_t done = 0; done < bytes; done += relayBytes)
      if (!check(copy(done, std::min(relayBytes, bytes - done)), action, error))
        return false;
    return true;
  }

  Api api;
  DeviceInfo info;
  Kernels kernels;
  Queue queue;
  void *relay = nullptr;
};

using HsaDriver = GpuDriver<Api, DeviceInfo, HsaDevice, tfaot_hsa_driver>;

} // namespace
} // namespace tfaot::runtime::hsa

const tfaot::runtime::Driver tfaot::runtime::tfaot_hsa_driver = {"amd", hsa::HsaDriver::find,
                                                                 hsa::HsaDriver::open};
