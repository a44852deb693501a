// Recorded launches, with their arguments.

#pragma once

#include "runtime/device/cuda/Api.h"
#include "runtime/device/gpu/GpuDevice.h"

namespace tfaot::runtime::cuda {

class Sequence {
public:
  /// Returns false if memory ran out, and is then unchanged.
  [[nodiscard]] bool append(Function function, const Array<Argument> &arguments, Grid grid,
                            uint32_t firstGroup);
  size_t size() const { return launches.size(); }
  void clear();
  bool operator==(const Sequence &other) const;

  // Both need a current context.
  /// Queues the launches one by one.
  Status launch(const Api &api);
  /// A graph in which each launch follows the one before, or null if the driver makes none.
  GraphExec instantiate(const Api &api);

private:
  struct Launch {
    Function function;
    uint32_t groups;
    uint32_t groupSize;
    size_t argumentCount;

    bool operator==(const Launch &) const = default;
  };

  /// Stops at the first status of `visit` that is not success.
  template <typename Visitor>
  Status forEach(Visitor visit);

  Array<Launch> launches;
  /// A word for each argument of each launch.
  Array<uint64_t> words;
  /// The driver takes arguments by their addresses. This has room for those of any one launch.
  Array<const void *> addresses;
};

} // namespace tfaot::runtime::cuda
