// An OpenCL device: a buffer is a memory object, and commands go through one in-order queue.

#include "runtime/device/Device.h"
#include "runtime/device/Grid.h"
#include "runtime/device/opencl/Kernels.h"

#include <cinttypes>

namespace tfaot::runtime::opencl {
namespace {

/// A queued launch holds host memory in the driver, and a loop can queue any number.
constexpr size_t maxQueuedLaunches = 4096;
/// What every buffer starts with, and so the size of the smallest.
constexpr int32_t zeroWord = 0;

class OpenClDevice final : public Device {
public:
  OpenClDevice(const manifest::Manifest &manifest, const Api &api, const DeviceInfo &info,
               Error &error)
      : manifest(manifest), api(api), info(info), error(error),
        kernels(this->api, this->info, error) {}

  ~OpenClDevice() override {
    if (queue)
      api.clFinish(queue);
    if (statusWord)
      api.clReleaseMemObject(statusWord);
    kernels.unload();
    if (queue)
      api.clReleaseCommandQueue(queue);
    if (context)
      api.clReleaseContext(context);
  }

  bool open() {
    const intptr_t platform[] = {contextPlatform, reinterpret_cast<intptr_t>(info.platform), 0};
    Status status = success;
    context = api.clCreateContext(platform, 1, &info.id, nullptr, nullptr, &status);
    if (!check(status, "create a context", error))
      return false;
    queue = api.clCreateCommandQueue(context, info.id, 0, &status);
    if (!check(status, "create a queue", error) || !kernels.load(manifest, context))
      return false;
    indexLimit = maxIndex(std::min<unsigned>(kernels.getBinary().index_bits(), info.addressBits));
    properties.maxBufferBytes = std::min<uint64_t>(info.maxAllocation, indexLimit);
    statusWord = allocate(sizeof(int32_t));
    return statusWord != nullptr;
  }

  /// Drivers promise memory that they do not have, and find out at its first use. So this keeps
  /// its own count, and writes to the buffer.
  tfaot_buffer *allocate(size_t bytes) override {
    bytes = std::max(bytes, sizeof(zeroWord));
    if (bytes > info.globalBytes - allocatedBytes) {
      error.fail("the device has %" PRIu64 " bytes of memory, too few for %zu more beside the "
                 "%" PRIu64 " in use; use smaller inputs or another device",
                 info.globalBytes, bytes, allocatedBytes);
      return nullptr;
    }
    Status status = success;
    Memory buffer = api.clCreateBuffer(context, readWriteMemory, bytes, nullptr, &status);
    if (!check(status, "allocate a buffer", error))
      return nullptr;
    allocatedBytes += bytes;
    if (copyIn(buffer, &zeroWord, sizeof(zeroWord)))
      return buffer;
    release(buffer);
    return nullptr;
  }

  void release(tfaot_buffer *buffer) override {
    size_t bytes = 0;
    if (api.clGetMemObjectInfo(buffer, Query::MemoryBytes, sizeof(bytes), &bytes, nullptr) ==
        success)
      allocatedBytes -= bytes;
    api.clReleaseMemObject(buffer);
  }

  bool copyIn(tfaot_buffer *to, const void *from, size_t bytes) override {
    return bytes == 0 ||
           check(api.clEnqueueWriteBuffer(queue, to, blocking, 0, bytes, from, 0, nullptr, nullptr),
                 "copy to the device", error);
  }

  bool copyOut(void *to, tfaot_buffer *from, size_t offset, size_t bytes) override {
    return bytes == 0 || check(api.clEnqueueReadBuffer(queue, from, blocking, offset, bytes, to, 0,
                                                       nullptr, nullptr),
                               "copy from the device", error);
  }

  bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) override {
    const manifest::Kernel &description = *manifest.gpu_plan()->kernels()->Get(kernel);
    const manifest::KernelLaunch &shape = *kernels.getBinary().launches()->Get(kernel);
    std::optional<int64_t> items = countWorkItems(shape, size, indexLimit);
    if (!items)
      return error.fail("the kernel %s would need indices above %" PRId64 ", this device's limit; "
                        "use smaller inputs or another device",
                        description.name()->c_str(), indexLimit);
    if (!setArguments(kernels[kernel], description, words))
      return false;
    size_t globalSize = *items;
    size_t groupSize = shape.group_size();
    if (!check(api.clEnqueueNDRangeKernel(queue, kernels[kernel], 1, nullptr, &globalSize,
                                          &groupSize, 0, nullptr, nullptr),
               "launch a kernel", error))
      return false;
    return ++launchesSinceWait % maxQueuedLaunches != 0 || finish();
  }

  bool wait(int32_t &status) override {
    status = 0;
    if (std::exchange(launchesSinceWait, 0) == 0)
      return true;
    return finish() && copyOut(&status, statusWord, 0, sizeof(status)) &&
           (status == 0 || copyIn(statusWord, &zeroWord, sizeof(zeroWord)));
  }

private:
  bool finish() { return check(api.clFinish(queue), "run the kernels", error); }

  /// The host is little-endian, so a narrower value starts where its word does.
  bool setArguments(Kernel kernel, const manifest::Kernel &description, const int64_t *words) {
    uint32_t next = 0;
    auto set = [&](size_t bytes, const void *value) {
      return check(api.clSetKernelArg(kernel, next++, bytes, value), "pass an argument", error);
    };
    size_t offsetBytes = kernels.getBinary().index_bits() / 8;
    for (uint32_t tensor = 0; tensor < description.tensors(); ++tensor, words += 2)
      if (!set(sizeof(Memory), &words[0]) || !set(offsetBytes, &words[1]))
        return false;
    for (uint32_t scalar = 0; scalar < description.scalars(); ++scalar)
      if (!set(sizeof(int64_t), &words[scalar]))
        return false;
    return set(sizeof(Memory), static_cast<const void *>(&statusWord));
  }

  const manifest::Manifest &manifest;
  Api api;
  DeviceInfo info;
  Error &error;

  Context context = nullptr;
  Queue queue = nullptr;
  Kernels kernels;
  Memory statusWord = nullptr;
  int64_t indexLimit = 0;
  uint64_t allocatedBytes = 0;
  size_t launchesSinceWait = 0;
};

bool findDevices(const tfaot_program &program, Array<Candidate> &candidates) {
  Api api;
  Array<DeviceInfo> devices;
  Error problem;
  if (!api.load(problem) || !discoverDevices(api, devices, problem)) {
    Candidate none;
    none.name.assign("%s", tfaot_opencl_driver.kind);
    none.problem.assign("%s", problem.data());
    return candidates.push(none);
  }
  for (size_t index = 0; index < devices.size(); ++index) {
    Candidate candidate{.driver = &tfaot_opencl_driver,
                        .index = index,
                        .description = devices[index].description,
                        .isProcessor = devices[index].isCpu};
    candidate.name.assign("%s:%zu", tfaot_opencl_driver.kind, index);
    if (!anyBinaryFits(*manifest::GetManifest(program.manifest), devices[index], problem))
      candidate.problem.assign("%s", problem.data());
    if (!candidates.push(candidate))
      return false;
  }
  return true;
}

std::unique_ptr<Device> openDevice(const tfaot_program &program, size_t index, size_t threads,
                                   Error &error) {
  Api api;
  Array<DeviceInfo> devices;
  if (!api.load(error) || !discoverDevices(api, devices, error))
    return nullptr;
  if (index >= devices.size()) {
    error.fail("its driver no longer lists it");
    return nullptr;
  }
  auto device = std::make_unique<OpenClDevice>(*manifest::GetManifest(program.manifest), api,
                                               devices[index], error);
  if (!(device ? device->open() : error.outOfMemory()))
    return nullptr;
  return device;
}

} // namespace
} // namespace tfaot::runtime::opencl

const tfaot::runtime::Driver tfaot::runtime::tfaot_opencl_driver = {"opencl", opencl::findDevices,
                                                                    opencl::openDevice};
