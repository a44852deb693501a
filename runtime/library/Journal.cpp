#include "runtime/library/Journal.h"

#include "runtime/library/LibraryCall.h"

#include <cstring>

namespace tfaot::runtime {

static char *bytesAt(const State &state, size_t variable, size_t offset) {
  return reinterpret_cast<char *>(state.get(variable)) + offset;
}

bool Journal::preserve(const State &state, size_t variable, std::span<const int64_t> slices,
                       size_t sliceBytes) {
  size_t wanted = 0;
  if (__builtin_mul_overflow(slices.size(), sliceBytes, &wanted) ||
      __builtin_add_overflow(wanted, used, &wanted) ||
      !copies.resize(std::max(wanted, copies.size())))
    return false;
  size_t count = state.getBytes(variable) / sliceBytes;
  return std::ranges::all_of(slices, [&](int64_t slice) {
    if (static_cast<uint64_t>(slice) >= count)
      return true;
    size_t offset = static_cast<size_t>(slice) * sliceBytes;
    if (!records.push({variable, offset, sliceBytes}))
      return false;
    memcpy(&copies[used], bytesAt(state, variable, offset), sliceBytes);
    used += sliceBytes;
    return true;
  });
}

/// From the last, so that a slice which was updated twice gets its oldest copy.
void Journal::end(const State &state) {
  for (size_t number = records.size(); number-- > 0;) {
    auto [variable, offset, bytes] = records[number];
    used -= bytes;
    if (!state.isStaged(variable))
      memcpy(bytesAt(state, variable, offset), &copies[used], bytes);
  }
  records.clear();
}

} // namespace tfaot::runtime

int32_t tfaot_host_preserve(tfaot_run *run, int64_t variable, tfaot_buffer *buffer,
                            tfaot_buffer *slices, int64_t offset, int64_t count,
                            int64_t sliceBytes) {
  using namespace tfaot::runtime;
  Executor &executor = executorOf(run);
  const State &state = executor.getState();
  if (buffer != state.get(variable))
    return 0;
  const auto *numbers =
      reinterpret_cast<const int64_t *>(reinterpret_cast<char *>(slices) + offset);
  LibraryMemory *memory = memoryOf(executor);
  if (memory &&
      memory->journal.preserve(state, variable, {numbers, static_cast<size_t>(count)}, sliceBytes))
    return 0;
  executor.getError().outOfMemory();
  return 1;
}
