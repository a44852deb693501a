// What the session asks of a CPU or a GPU.

#pragma once

#include "runtime/abi/Program.h"
#include "runtime/device/Allocator.h"
#include "runtime/os/Array.h"
#include "runtime/os/Process.h"
#include "runtime/support/Text.h"

namespace tfaot::manifest {
struct Manifest;
struct Plan;
} // namespace tfaot::manifest

namespace tfaot::runtime {

/// A device with the program's kernels loaded. Its commands run in order, but perhaps only once it
/// is waited for. A call that fails says why in the error that the device was opened with.
class Device : public HeapObject {
public:
  struct Properties {
    /// Whether a buffer is a host address, so that nothing need be copied.
    bool isHost = false;
    size_t maxBufferBytes = 0;
    size_t threads = 1;
    /// Devices that have the same number here, other than 0, can use each other's buffers.
    uint64_t memory = 0;
    /// A GPU's, which goes with its binary.
    const manifest::Plan *plan = nullptr;
    /// The code that it runs, as in "sm_86 cubin".
    Text<64> binary;
    /// What went wrong while it was opened, and was worked around.
    Text<1024> warning;
  };

  virtual ~Device() = default;

  const Properties &getProperties() const { return properties; }

  /// `bytes` is at most `maxBufferBytes`, and may be 0.
  virtual tfaot_buffer *allocate(size_t bytes) = 0;
  virtual void release(tfaot_buffer *buffer) = 0;

  /// Both copies have finished with the host's memory when they return.
  virtual bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) = 0;
  virtual bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) = 0;
  /// The same without waiting for the device. This one too has finished with `from`.
  virtual bool queueCopyIn(tfaot_buffer *to, const void *from, size_t bytes) {
    return copyIn(to, from, bytes);
  }
  /// `to` must last until the next wait has returned, and is filled only then.
  virtual bool queueCopyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) {
    return copyOut(to, from, offset, bytes);
  }

  /// No extent is 0.
  virtual bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) = 0;
  /// Prepares for `launchTimed`, before any launch.
  virtual bool startTimers() { return true; }
  /// Also adds the kernel's time to `nanoseconds`, by the end of the next wait.
  virtual bool launchTimed(size_t kernel, const int64_t *words, const tfaot_launch_size &size,
                           int64_t &nanoseconds) {
    int64_t start = os::now();
    bool isLaunched = launch(kernel, words, size);
    nanoseconds += os::now() - start;
    return isLaunched;
  }
  /// Waits for every command, then takes the status word and leaves it 0.
  virtual bool wait(int32_t &status) = 0;

  /// Calls a host program, with the calling thread set up as the device needs it.
  virtual int32_t enter(tfaot_entry entry, tfaot_run *run) { return entry(run); }

protected:
  Properties properties;
};

/// Kernels do not write to inputs or weights, so the host's can be used where they are.
inline tfaot_buffer *asHostBuffer(const void *address) {
  return static_cast<tfaot_buffer *>(const_cast<void *>(address));
}

/// What a device may take of the host.
struct HostResources {
  /// 0 for the default.
  size_t threads = 0;
  Allocator allocator;
};

struct Driver;

/// A device that a driver found, or a driver's account of why it found none.
struct Candidate {
  /// Null if there is nothing to open.
  const Driver *driver = nullptr;
  /// Means something to the driver alone.
  size_t index = 0;
  /// As --device takes it.
  Text<32> name;
  Text<256> description;
  /// The code that it would try first.
  Text<64> binary;
  /// Why it cannot run the program.
  Text<512> problem;
  /// Whether the problem is only that the machine lacks this driver or this kind of processor,
  /// which deserves no warning.
  bool isAbsent = false;
  /// Why it is taken only when it is named.
  const char *passedOver = nullptr;
};

/// One kind of device. The packager links only those that the program has code for.
struct Driver {
  /// As in --device=opencl.
  const char *kind;
  /// Appends at least one candidate, best first. Returns false if memory ran out.
  bool (*find)(const tfaot_program &program, Array<Candidate> &candidates);
  /// Opens a candidate and loads the kernels. `error` outlives the device.
  std::unique_ptr<Device> (*open)(const tfaot_program &program, size_t index,
                                  const HostResources &resources, Error &error);
};

extern "C" const Driver tfaot_cpu_driver;
extern "C" const Driver tfaot_cuda_driver;
extern "C" const Driver tfaot_hsa_driver;
extern "C" const Driver tfaot_vulkan_driver;
extern "C" const Driver tfaot_opencl_driver;

} // namespace tfaot::runtime
