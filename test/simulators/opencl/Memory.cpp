// Buffers, whose memory is promised when they are created and looked for when they are first used.

#include "test/simulators/common/Settings.h"
#include "test/simulators/common/Violation.h"
#include "test/simulators/opencl/Haswell.h"
#include "test/simulators/opencl/Objects.h"

#include <functional>
#include <set>
#include <utility>
#include <vector>

namespace tfaot::simulator::opencl {
namespace {

/// What other programs leave, when memory is played to be out.
constexpr size_t scarceBytes = 64 << 10;

std::set<cl_mem> liveBuffers;
size_t promisedBytes = 0;
size_t committedBytes = 0;
std::vector<std::function<cl_int()>> queuedCopies;

Buffer &liveBuffer(cl_mem handle) {
  Buffer *buffer = Buffer::find(handle);
  if (!buffer)
    violation("a buffer that was released, or never created");
  return *buffer;
}

cl_mem createBuffer(cl_context, cl_mem_flags, size_t bytes, void *host, cl_int *status) {
  if (host)
    violation("a buffer with a host pointer is not simulated");
  if (bytes == 0 || bytes > haswell::allocationBytes)
    return created<cl_mem>(nullptr, CL_INVALID_BUFFER_SIZE, status);
  cl_mem handle = (new Buffer{{}, bytes})->handle();
  liveBuffers.insert(handle);
  promisedBytes += bytes;
  logEvent("allocate %zu %zu", bytes, promisedBytes);
  return created(handle, CL_SUCCESS, status);
}

cl_int releaseBuffer(cl_mem handle) {
  Buffer &buffer = liveBuffer(handle);
  if (cl_int status = makeQueuedCopies())
    return status;
  promisedBytes -= buffer.bytes;
  if (buffer.real) {
    committedBytes -= buffer.bytes;
    backing().api->clReleaseMemObject(buffer.real);
  }
  liveBuffers.erase(handle);
  return destroy<Buffer>(handle);
}

cl_int getBufferInfo(cl_mem handle, cl_mem_info query, size_t room, void *to, size_t *size) {
  Answer answer{room, to, size};
  return query == CL_MEM_SIZE ? answer.value(liveBuffer(handle).bytes) : CL_INVALID_VALUE;
}

/// `Call` is the backing's way to read or to write.
template <auto Call, typename Host>
cl_int copy(cl_command_queue, cl_mem handle, cl_bool isBlocking, size_t offset, size_t bytes,
            Host host, cl_uint, const cl_event *, cl_event *event) {
  Buffer &buffer = liveBuffer(handle);
  if (cl_int status = buffer.commit())
    return status;
  if (event)
    *event = (new Event)->handle();
  queuedCopies.emplace_back([=, real = buffer.real] {
    return (backing().api->*Call)(backing().queue, real, CL_TRUE, offset, bytes, host, 0, nullptr,
                                  nullptr);
  });
  return isBlocking ? makeQueuedCopies() : CL_SUCCESS;
}

} // namespace

cl_int makeQueuedCopies() {
  for (const auto &make : std::exchange(queuedCopies, {}))
    if (cl_int status = make())
      return status;
  return CL_SUCCESS;
}

Buffer *Buffer::find(cl_mem handle) { return liveBuffers.contains(handle) ? &of(handle) : nullptr; }

cl_int Buffer::commit() {
  if (real)
    return CL_SUCCESS;
  if (committedBytes + bytes > (playing(Fault::OutOfMemory) ? scarceBytes : haswell::globalBytes))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  cl_int status = CL_SUCCESS;
  real =
      backing().api->clCreateBuffer(backing().context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  committedBytes += real ? bytes : 0;
  return status;
}

void addMemoryCalls(cl_icd_dispatch &table) {
  table.clCreateBuffer = createBuffer;
  table.clReleaseMemObject = releaseBuffer;
  table.clGetMemObjectInfo = getBufferInfo;
  table.clEnqueueReadBuffer = copy<&cl_icd_dispatch::clEnqueueReadBuffer>;
  table.clEnqueueWriteBuffer = copy<&cl_icd_dispatch::clEnqueueWriteBuffer>;
}

} // namespace tfaot::simulator::opencl
