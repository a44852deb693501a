// What the functions of the library share: their arguments, and the session that calls them.

#pragma once

#include "runtime/library/Journal.h"
#include "runtime/session/Executor.h"

namespace tfaot::runtime {

struct LibraryMemory : LibraryState {
  struct Counter {
    int64_t key, count;
  };

  void endRun(const State &state) override { journal.end(state); }

  Journal journal;
  /// The arguments of the next call.
  Array<Array<char>> downloads;
  /// How often each print with a limit has run.
  Array<Counter> prints;
};

/// Returns null if memory ran out.
LibraryMemory *memoryOf(Executor &executor);

struct LibraryCall {
  std::span<const tfaot_tensor> arguments;
  LibraryMemory &memory;
  const tfaot_callbacks *callbacks;
  Error &error;
};

/// Runs `function` for a `tfaot_host_call_*`, and returns what that returns.
int32_t callLibrary(bool (*function)(const LibraryCall &), tfaot_run *run, const int64_t *words,
                    int64_t tensors);

} // namespace tfaot::runtime
