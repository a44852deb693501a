#include "runtime/library/LibraryCall.h"

namespace tfaot::runtime {

LibraryMemory *memoryOf(Executor &executor) {
  std::unique_ptr<LibraryState> &state = executor.getLibraryState();
  if (!state)
    state = std::make_unique<LibraryMemory>();
  return static_cast<LibraryMemory *>(state.get());
}

static bool readArguments(const int64_t *words, int64_t count, Array<tfaot_tensor> &tensors) {
  for (; count > 0; --count) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host program passes addresses as words.
    const auto *data = reinterpret_cast<const void *>(static_cast<uintptr_t>(*words++));
    auto type = static_cast<tfaot_type>(*words++);
    auto rank = static_cast<size_t>(*words++);
    if (!tensors.push({nullptr, type, rank, std::exchange(words, words + rank), data}))
      return false;
  }
  return true;
}

int32_t callLibrary(bool (*function)(const LibraryCall &), tfaot_run *run, const int64_t *words,
                    int64_t tensors) {
  Executor &executor = executorOf(run);
  LibraryMemory *memory = memoryOf(executor);
  Array<tfaot_tensor> arguments;
  if (!memory || !readArguments(words, tensors, arguments)) {
    executor.getError().outOfMemory();
    return 1;
  }
  bool succeeded = function({arguments, *memory, executor.getCallbacks(), executor.getError()});
  memory->downloads.clear();
  return succeeded ? 0 : 1;
}

} // namespace tfaot::runtime

void *tfaot_host_download(tfaot_run *run, tfaot_buffer *buffer, int64_t offset, int64_t bytes) {
  using namespace tfaot::runtime;
  Executor &executor = executorOf(run);
  LibraryMemory *memory = memoryOf(executor);
  // Null means failure, so even an empty tensor gets an address.
  if (!memory || !memory->downloads.push({}) || !memory->downloads.end()[-1].resize(bytes + 1)) {
    executor.getError().outOfMemory();
    return nullptr;
  }
  void *copy = memory->downloads.end()[-1].data();
  return bytes == 0 || executor.read(buffer, offset, copy, bytes) ? copy : nullptr;
}
