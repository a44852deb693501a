#include "test/simulators/common/MainLoop.h"

namespace tfaot::simulator {

/// The neighbours of each instruction.
using Edges = std::vector<std::vector<size_t>>;

/// What paths of one edge or more lead to.
static std::vector<bool> reachedFrom(size_t start, const Edges &edges) {
  std::vector<bool> reached(edges.size());
  for (std::vector<size_t> pending = {start}; !pending.empty();) {
    size_t from = pending.back();
    pending.pop_back();
    for (size_t to : edges[from])
      if (!reached[to]) {
        reached[to] = true;
        pending.push_back(to);
      }
  }
  return reached;
}

std::vector<bool> findMainLoop(std::span<const InstructionFacts> instructions,
                               std::span<const Tally> tallies) {
  size_t count = instructions.size();
  Edges forward(count), backward(count);
  auto connect = [&](size_t from, size_t to) {
    if (to < count && tallies[from].issues) {
      forward[from].push_back(to);
      backward[to].push_back(from);
    }
  };
  for (size_t from = 0; from < count; ++from) {
    if (instructions[from].fallsThrough)
      connect(from, from + 1);
    connect(from, tallies[from].target.value_or(count));
  }

  // Every loop has a jump backwards, and consists of what both follows and leads to that jump.
  std::vector<bool> best(count);
  uint64_t most = 0;
  for (size_t jump = 0; jump < count; ++jump) {
    if (tallies[jump].target.value_or(count) > jump || best[jump])
      continue;
    std::vector<bool> loop = reachedFrom(jump, forward), leading = reachedFrom(jump, backward);
    uint64_t multiplyAdds = 0;
    for (size_t i = 0; i < count; ++i) {
      loop[i] = loop[i] && leading[i];
      if (loop[i] && instructions[i].kind == InstructionClass::MultiplyAdd)
        multiplyAdds += tallies[i].issues;
    }
    if (multiplyAdds > most) {
      most = multiplyAdds;
      best = std::move(loop);
    }
  }
  return best;
}

} // namespace tfaot::simulator
