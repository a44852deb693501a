// What every GPU does alike: grids, kernel arguments, queued copies and the status word.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/Device.h"
#include "runtime/device/gpu/Staging.h"

namespace tfaot::runtime {

/// One parameter of a kernel. The host is little-endian, so a narrow value starts where its word
/// does.
struct Argument {
  const void *value;
  size_t bytes;
};

/// One-dimensional.
struct Grid {
  size_t groups;
  size_t groupSize;
  /// Of all the groups, as in `tfaot_launch_size`.
  int64_t work;
};

/// A queued launch holds host memory, and a loop can queue any number. So the host waits after this
/// many, which take the device tens of milliseconds at the least.
constexpr size_t maxQueuedLaunches = 16384;

class GpuDevice : public Device, protected Staging::Source {
public:
  bool queueCopyIn(tfaot_buffer *to, const void *from, size_t bytes) override;
  bool queueCopyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override;
  bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) final;
  bool launchTimed(size_t kernel, const int64_t *words, const tfaot_launch_size &size,
                   int64_t &nanoseconds) final;
  bool wait(int32_t &status) override;

protected:
  /// The device's limits. The binary's index width may lower them.
  struct Limits {
    uint64_t bufferBytes = INT64_MAX;
    int64_t workItems = INT64_MAX;
    int64_t groups = INT64_MAX;
    /// Otherwise the device has its own way to report a failed check.
    bool usesStatusWord = true;
  };

  /// What the status word is between runs, and so the size of the smallest buffer.
  static constexpr int32_t zeroWord = 0;

  /// LLVM may load four aligned words for three, so buffers are padded to a whole vec4.
  static size_t inWholeCells(size_t bytes) {
    constexpr size_t cellBytes = 16;
    return bytes ? (bytes + cellBytes - 1) / cellBytes * cellBytes : cellBytes;
  }

  GpuDevice(const manifest::Manifest &manifest, Error &error) : manifest(manifest), error(error) {}

  /// The last step of opening, once the kernels of `loaded` are on the device.
  bool start(const manifest::GpuBinary &loaded, const Limits &deviceLimits);
  /// The first step of closing, which releases the status word and the staging.
  void stop();
  const manifest::GpuBinary &getBinary() const { return *binary; }

  /// Queues a kernel. `arguments` last only for the call. Unless `nanoseconds` is null, `finish`
  /// adds the kernel's time to it.
  virtual bool dispatch(size_t kernel, const Array<Argument> &arguments, Grid grid,
                        int64_t *nanoseconds) = 0;
  /// Both queue a copy, with a piece of the staging that is not empty.
  virtual bool upload(tfaot_buffer *to, const void *piece, size_t bytes) = 0;
  virtual bool download(void *piece, tfaot_buffer *from, size_t offset, size_t bytes) = 0;
  /// Waits for all that is queued.
  virtual bool finish() = 0;

  const manifest::Manifest &manifest;
  Error &error;

private:
  bool queueLaunch(size_t kernel, const int64_t *words, const tfaot_launch_size &size,
                   int64_t *nanoseconds);
  bool listArguments(const manifest::Kernel &kernel, const int64_t *words);

  const manifest::GpuBinary *binary = nullptr;
  Limits limits;
  tfaot_buffer *statusWord = nullptr;
  Staging staging{*this};
  Array<Argument> nextArguments;
  size_t launchesSinceWait = 0;
};

/// Calls `visit` with the size of each of a kernel's parameters, as Program.h lays them down.
template <typename Visitor>
void forEachParameter(const manifest::Kernel &kernel, const manifest::GpuBinary &binary,
                      Visitor visit) {
  for (uint32_t tensor = 0; tensor < kernel.tensors(); ++tensor) {
    visit(sizeof(tfaot_buffer *));
    visit(binary.index_bits() / 8);
  }
  for (uint32_t scalar = 0; scalar < kernel.scalars(); ++scalar)
    visit(sizeof(int64_t));
  visit(sizeof(tfaot_buffer *));
}

} // namespace tfaot::runtime
