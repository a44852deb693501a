#include "runtime/device/cuda/Replayer.h"

namespace tfaot::runtime::cuda {

/// Launching a graph costs about as much as launching a few kernels.
constexpr size_t minLaunchesInGraph = 4;
/// Making a graph costs about as much as launching its kernels this many times.
constexpr size_t replaysToPayOff = 8;
/// Even if every graph is then wasted, they add only a few percent.
constexpr size_t maxSightingsBeforeGraph = 32 * replaysToPayOff;

Status Replayer::submit(Sequence &sequence) {
  bool mayBeGraph = makesGraphs && sequence.size() >= minLaunchesInGraph;
  Status status = mayBeGraph ? launch(recall(sequence)) : sequence.launch(api);
  sequence.clear();
  return status;
}

Replayer::Known &Replayer::recall(Sequence &sequence) {
  if (Known *same = std::ranges::find(known, sequence, &Known::sequence); same != std::end(known))
    return *same;
  Known &oldest = *std::ranges::min_element(known, {}, &Known::lastSeen);
  if (oldest.graph) {
    if (oldest.sightings < sightingsBeforeGraph + replaysToPayOff)
      sightingsBeforeGraph = std::min(2 * sightingsBeforeGraph, maxSightingsBeforeGraph);
    // The driver lets one that is still queued run.
    api.cuGraphExecDestroy(std::exchange(oldest.graph, nullptr));
  }
  std::swap(oldest.sequence, sequence);
  oldest.sightings = 0;
  return oldest;
}

Status Replayer::launch(Known &entry) {
  entry.lastSeen = ++clock;
  if (++entry.sightings >= sightingsBeforeGraph && !entry.graph) {
    entry.graph = entry.sequence.instantiate(api);
    // A driver that refuses once, as for lack of memory, is not asked again.
    makesGraphs = entry.graph != nullptr;
  }
  return entry.graph ? api.cuGraphLaunch(entry.graph, defaultStream) : entry.sequence.launch(api);
}

void Replayer::destroyGraphs() {
  for (Known &entry : known)
    if (entry.graph)
      api.cuGraphExecDestroy(std::exchange(entry.graph, nullptr));
}

} // namespace tfaot::runtime::cuda
