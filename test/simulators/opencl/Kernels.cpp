// Kernels and their launches, held to the GPU's limits.

#include "test/simulators/common/Violation.h"
#include "test/simulators/opencl/Haswell.h"
#include "test/simulators/opencl/Objects.h"

#include <cstring>

namespace tfaot::simulator::opencl {
namespace {

bool hasLaunched = false;

cl_kernel createKernel(cl_program handle, const char *name, cl_int *statusOut) {
  const Program &program = Program::of(handle);
  cl_int status = program.isBuilt ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
  cl_kernel real =
      program.real ? backing().api->clCreateKernel(program.real, name, &status) : nullptr;
  return created(real ? (new Kernel{{}, name, {}, real})->handle() : nullptr, status, statusOut);
}

cl_int releaseKernel(cl_kernel handle) {
  backing().api->clReleaseKernel(Kernel::of(handle).real);
  return destroy<Kernel>(handle);
}

cl_int getGroupInfo(cl_kernel handle, cl_device_id, cl_kernel_work_group_info query, size_t room,
                    void *to, size_t *size) {
  if (query == CL_KERNEL_WORK_GROUP_SIZE)
    return Answer{room, to, size}.value(playedDriver().kernelGroupSize);
  return backing().api->clGetKernelWorkGroupInfo(Kernel::of(handle).real, backing().device, query,
                                                 room, to, size);
}

/// A value is taken for a buffer if it is the handle of one.
cl_int setArgument(cl_kernel handle, cl_uint index, size_t bytes, const void *value) {
  Kernel &kernel = Kernel::of(handle);
  cl_mem buffer = nullptr;
  if (value && bytes == sizeof(cl_mem))
    std::memcpy(static_cast<void *>(&buffer), value, bytes);
  if (Buffer::find(buffer)) {
    kernel.arguments[index] = {haswell::addressBits / 8, buffer};
    return CL_SUCCESS;
  }
  kernel.arguments[index] = {bytes};
  return backing().api->clSetKernelArg(kernel.real, index, bytes, value);
}

cl_int bindBuffers(const Kernel &kernel) {
  for (const auto &[index, argument] : kernel.arguments) {
    if (!argument.buffer)
      continue;
    Buffer *buffer = Buffer::find(argument.buffer);
    if (!buffer)
      violation("argument %u is a buffer that was released", index);
    if (cl_int status = buffer->commit())
      return status;
    if (cl_int status = backing().api->clSetKernelArg(kernel.real, index, sizeof(cl_mem),
                                                      static_cast<void *>(&buffer->real)))
      return status;
  }
  return CL_SUCCESS;
}

void checkLaunch(Kernel &kernel, size_t offset, size_t items, size_t groupSize) {
  if (groupSize == 0 || groupSize > playedDriver().kernelGroupSize || items % groupSize != 0)
    violation("%zu work-items in groups of %zu", items, groupSize);
  if (offset + items > UINT32_MAX)
    violation("work-items are numbered up to %zu", offset + items);
  size_t parameterBytes = 0;
  for (const auto &[index, argument] : kernel.arguments)
    parameterBytes += argument.bytes;
  if (parameterBytes > haswell::parameterBytes)
    violation("%zu bytes of arguments", parameterBytes);
  cl_ulong localBytes = 0;
  getGroupInfo(kernel.handle(), nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(localBytes), &localBytes,
               nullptr);
  if (localBytes > haswell::localBytes)
    violation("%zu bytes of local memory", static_cast<size_t>(localBytes));
}

cl_int launch(cl_command_queue, cl_kernel handle, cl_uint dimensions, const size_t *offset,
              const size_t *items, const size_t *groupSize, cl_uint, const cl_event *,
              cl_event *event) {
  Kernel &kernel = Kernel::of(handle);
  Site site([&] { return "kernel " + kernel.name; });
  if (dimensions != 1 || !groupSize)
    violation("only grids of one dimension, with a group size, are simulated");
  size_t first = offset ? *offset : 0;
  checkLaunch(kernel, first, *items, *groupSize);
  if (cl_int status = bindBuffers(kernel))
    return status;
  if (cl_int status = makeQueuedCopies())
    return status;
  if (event)
    *event = (new Event)->handle();
  logEvent("launch %s %zu %zu", kernel.name.c_str(), first, *items);
  hasLaunched = true;
  return backing().api->clEnqueueNDRangeKernel(backing().queue, kernel.real, 1, offset, items,
                                               groupSize, 0, nullptr, nullptr);
}

/// Flushing and finishing alike.
cl_int drain(cl_command_queue) {
  logEvent("flush");
  if (cl_int status = makeQueuedCopies())
    return status;
  return hasLaunched ? backing().api->clFinish(backing().queue) : CL_SUCCESS;
}

} // namespace

void addKernelCalls(cl_icd_dispatch &table) {
  table.clCreateKernel = createKernel;
  table.clReleaseKernel = releaseKernel;
  table.clGetKernelWorkGroupInfo = getGroupInfo;
  table.clSetKernelArg = setArgument;
  table.clEnqueueNDRangeKernel = launch;
  table.clGetEventProfilingInfo = [](cl_event, cl_profiling_info, size_t room, void *to,
                                     auto size) {
    return Answer{room, to, size}.value(cl_ulong{0});
  };
  table.clReleaseEvent = destroy<Event>;
  table.clFlush = drain;
  table.clFinish = drain;
}

} // namespace tfaot::simulator::opencl
