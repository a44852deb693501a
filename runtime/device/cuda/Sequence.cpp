#include "runtime/device/cuda/Sequence.h"

#include <cstring>

namespace tfaot::runtime::cuda {

bool Sequence::append(Function function, const Array<Argument> &arguments, Grid grid,
                      uint32_t firstGroup) {
  size_t first = words.size();
  size_t count = arguments.size() + 1;
  if (!addresses.resize(std::max(addresses.size(), count)) ||
      !launches.reserve(launches.size() + 1) || !words.resize(first + count))
    return false;
  uint64_t *word = words.begin() + first;
  for (auto [value, bytes] : arguments) {
    *word = 0;
    memcpy(word++, value, bytes);
  }
  *word = firstGroup;
  return launches.push(
      {function, static_cast<uint32_t>(grid.groups), static_cast<uint32_t>(grid.groupSize), count});
}

void Sequence::clear() {
  launches.clear();
  words.clear();
}

bool Sequence::operator==(const Sequence &other) const {
  return std::ranges::equal(launches, other.launches) && std::ranges::equal(words, other.words);
}

template <typename Visitor>
Status Sequence::forEach(Visitor visit) {
  const uint64_t *word = words.begin();
  for (const Launch &launch : launches) {
    std::generate_n(addresses.begin(), launch.argumentCount, [&] { return word++; });
    Status status = visit(KernelNode{.function = launch.function,
                                     .grid = {launch.groups, 1, 1},
                                     .group = {launch.groupSize, 1, 1},
                                     .arguments = addresses.data()});
    if (status != success)
      return status;
  }
  return success;
}

Status Sequence::launch(const Api &api) {
  return forEach([&](const KernelNode &node) {
    return api.cuLaunchKernel(node.function, node.grid[0], 1, 1, node.group[0], 1, 1,
                              node.sharedBytes, defaultStream, node.arguments, node.extra);
  });
}

GraphExec Sequence::instantiate(const Api &api) {
  Graph graph = nullptr;
  if (api.cuGraphCreate(&graph, /*flags=*/0) != success)
    return nullptr;
  GraphNode last = nullptr;
  Status status = forEach([&](const KernelNode &node) {
    GraphNode before = last;
    return api.cuGraphAddKernelNode(&last, graph, before ? &before : nullptr, before ? 1 : 0,
                                    &node);
  });
  GraphExec executable = nullptr;
  if (status == success)
    status = api.cuGraphInstantiateWithFlags(&executable, graph, /*flags=*/0);
  api.cuGraphDestroy(graph);
  return status == success ? executable : nullptr;
}

} // namespace tfaot::runtime::cuda
