#include "runtime/device/opencl/Kernels.h"

#include <cinttypes>
#include <functional>

namespace tfaot::runtime::opencl {
namespace {

using manifest::GpuBinary;

/// The first errors of a build log say enough, and other devices need room in the message too.
constexpr int quotedLogBytes = 600;

bool isForOpenCl(const GpuBinary &binary) {
  return binary.format() == manifest::BinaryFormat::OpenClC;
}

bool fits(const GpuBinary &binary, const DeviceInfo &device, Error &error) {
  if (binary.needs_float64() && !device.hasFloat64)
    return error.fail("the model computes in float64, which this device lacks");
  if (binary.local_bytes() > device.localBytes)
    return error.fail("the kernels need %u bytes of local memory, but this device has %" PRIu64,
                      binary.local_bytes(), device.localBytes);
  for (const manifest::KernelLaunch *launch : *binary.launches())
    if (launch->group_size() > device.maxGroupSize)
      return error.fail("the kernels need groups of %u work-items, but this device allows %zu",
                        launch->group_size(), device.maxGroupSize);
  return true;
}

} // namespace

const GpuBinary *chooseBinary(const manifest::Manifest &manifest, const DeviceInfo &device,
                              Error &error) {
  if (device.problem) {
    error.fail("%s", device.problem);
    return nullptr;
  }
  for (const GpuBinary *binary : *manifest.gpu_binaries())
    if (isForOpenCl(*binary) && fits(*binary, device, error))
      return binary;
  return nullptr;
}

/// The last binary asks the least, so its reason is the one that stands.
bool Kernels::load(const manifest::Manifest &manifest, Context context) {
  const auto &binaries = *manifest.gpu_binaries();
  return std::any_of(binaries.begin(), binaries.end(), [&](const GpuBinary *candidate) {
    unload();
    binary = candidate;
    return isForOpenCl(*binary) && fits(*binary, device, error) && build(context) &&
           createKernels(*manifest.gpu_plan());
  });
}

void Kernels::unload() {
  for (Kernel kernel : kernels)
    api.clReleaseKernel(kernel);
  kernels.clear();
  if (program)
    api.clReleaseProgram(std::exchange(program, nullptr));
}

bool Kernels::build(Context context) {
  // A model that only reshapes has no kernel, and some drivers refuse an empty program.
  if (binary->launches()->size() == 0)
    return true;
  const char *source = reinterpret_cast<const char *>(binary->code()->data());
  Status status = success;
  program = api.clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  if (!check(status, "take the kernels' source", error))
    return false;
  // Division may otherwise be off by 2.5 units in the last place, which shows once it is rounded.
  const char *options =
      device.canRoundDivision ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  status = api.clBuildProgram(program, 1, &device.id, options, nullptr, nullptr);
  return status == success || reportBuildFailure(status);
}

bool Kernels::reportBuildFailure(Status status) {
  Array<char> log;
  bool hasLog = queryArray(
      log, std::bind_front(api.clGetProgramBuildInfo, program, device.id, Query::ProgramBuildLog));
  return error.fail("the OpenCL C does not build on this driver (status %d): %.*s", status,
                    quotedLogBytes, hasLog ? log.data() : "it gives no log");
}

bool Kernels::createKernels(const manifest::Plan &plan) {
  if (!kernels.reserve(plan.kernels()->size()))
    return error.outOfMemory();
  for (uint32_t index = 0; index < plan.kernels()->size(); ++index) {
    const char *name = plan.kernels()->Get(index)->name()->c_str();
    Status status = success;
    Kernel kernel = api.clCreateKernel(program, name, &status);
    if (status != success)
      return error.fail("OpenCL could not create the kernel %s (status %d)", name, status);
    if (!kernels.push(kernel) ||
        !checkLimits(kernel, name, binary->launches()->Get(index)->group_size()))
      return false;
  }
  return true;
}

/// A kernel that uses many registers gets smaller groups than the device allows.
bool Kernels::checkLimits(Kernel kernel, const char *name, size_t groupSize) {
  auto ask = [&](Query query, auto &answer) {
    return check(
        api.clGetKernelWorkGroupInfo(kernel, device.id, query, sizeof(answer), &answer, nullptr),
        "give a kernel's limits", error);
  };
  size_t maxGroupSize = 0;
  uint64_t localBytes = 0;
  if (!ask(Query::KernelMaxGroupSize, maxGroupSize) || !ask(Query::KernelLocalBytes, localBytes))
    return false;
  if (groupSize > maxGroupSize)
    return error.fail("the kernel %s needs groups of %zu work-items, but this device allows it %zu",
                      name, groupSize, maxGroupSize);
  return localBytes <= device.localBytes ||
         error.fail("the kernel %s needs %" PRIu64 " bytes of local memory, but this device has "
                    "%" PRIu64,
                    name, localBytes, device.localBytes);
}

} // namespace tfaot::runtime::opencl
