// Asynchronous copies. They are made only when the host waits, and know of no queue.

#include "test/simulators/hsa/api/Copies.h"

#include "test/simulators/hsa/api/Memory.h"
#include "test/simulators/hsa/api/Queue.h"

#include <algorithm>
#include <set>

namespace tfaot::simulator::hsa {

static void complete(const Copy &copy) {
  accessAs(copy.gpu);
  const uint8_t *source = DeviceMemory::get().read(copy.from, copy.size);
  if (!std::equal(copy.source.begin(), copy.source.end(), source))
    violation("the source changed before the copy was made");
  std::memcpy(DeviceMemory::get().write(copy.to, copy.size), source, copy.size);
  --objectOf<Signal>(copy.completion).value;
  if (copy.isUpload)
    for (Queue &queue : all<Queue>())
      queue.noteUpload(DeviceMemory::get().find(copy.to));
}

bool advanceCopies(bool isUpload) {
  Site site("hsa_amd_memory_async_copy");
  std::set<const Agent *> busy;
  for (const Copy &copy : all<Copy>())
    if (copy.isUpload == isUpload && busy.insert(&copy.gpu).second &&
        std::ranges::all_of(copy.dependencies, isDone)) {
      complete(copy);
      destroy(copy);
      return true;
    }
  return false;
}

} // namespace tfaot::simulator::hsa

using namespace tfaot::simulator;
using namespace tfaot::simulator::hsa;

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dstAgent, const void *src,
                                       hsa_agent_t srcAgent, size_t size, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion) {
  Call call;
  if (!dst || !src || !completion.handle || (count == 0) != (dependencies == nullptr))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  // As in ROCr, the signal is then left as it is.
  if (size == 0)
    return HSA_STATUS_SUCCESS;
  const Agent &toOwner = objectOf<Agent>(dstAgent), &fromOwner = objectOf<Agent>(srcAgent);
  if (&toOwner != ownerOf(dst) || &fromOwner != ownerOf(src))
    violation("an address is not in a pool of the agent that is named for it");
  if (!toOwner.chip == !fromOwner.chip)
    violation("only copies between the host and a GPU are simulated");
  // An engine without atomics stores the value that it saw at the call, less one.
  for (const Copy &earlier : all<Copy>())
    if (earlier.completion.handle == completion.handle)
      violation("two copies share a completion signal");

  bool isUpload = toOwner.chip;
  Copy copy = {isUpload ? toOwner : fromOwner,
               isUpload,
               reinterpret_cast<uint64_t>(dst),
               reinterpret_cast<uint64_t>(src),
               size,
               {dependencies, dependencies + count},
               completion};
  if (isUpload) {
    accessAs(copy.gpu);
    const uint8_t *source = DeviceMemory::get().read(copy.from, size);
    copy.source.assign(source, source + size);
  }
  logEvent("%s %zu", isUpload ? "upload" : "download", size);
  all<Copy>().push_back(std::move(copy));
  return HSA_STATUS_SUCCESS;
}
