// Launches a sequence that it has seen before as one CUDA graph.

#pragma once

#include "runtime/device/cuda/Sequence.h"

namespace tfaot::runtime::cuda {

/// A graph is replayed only for the very same kernels, grids and arguments, addresses included. So
/// none can go stale, whatever is freed meanwhile. All calls need a current context.
class Replayer {
public:
  explicit Replayer(const Api &api) : api(api), makesGraphs(api.hasGraphs) {}

  /// Queues the launches in one way or the other, and empties `sequence`.
  Status submit(Sequence &sequence);
  void destroyGraphs();

private:
  struct Known {
    Sequence sequence;
    GraphExec graph = nullptr;
    size_t sightings = 0;
    uint64_t lastSeen = 0;
  };

  /// Enough for several signatures, each in a few parts because the host reads between them, and
  /// each twice because a variable alternates between two blocks.
  static constexpr size_t maxKnown = 32;

  /// Takes the contents of a new sequence, in place of the one that was seen longest ago.
  Known &recall(Sequence &sequence);
  Status launch(Known &entry);

  const Api &api;
  bool makesGraphs;
  Known known[maxKnown];
  uint64_t clock = 0;
  /// Exponential backoff: it doubles with each graph that did not pay for itself.
  size_t sightingsBeforeGraph = 2;
};

} // namespace tfaot::runtime::cuda
