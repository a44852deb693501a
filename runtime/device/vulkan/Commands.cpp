#include "runtime/device/vulkan/Commands.h"

namespace tfaot::runtime::vulkan {

/// Bounds the search for a hazard. That many independent commands fill any device.
constexpr size_t maxUses = 1024;

static bool isSame(const Range &a, const Range &b) {
  return a.buffer == b.buffer && a.offset == b.offset && a.range == b.range;
}

static bool overlap(const Range &a, const Range &b) {
  return a.buffer == b.buffer && a.offset < b.offset + b.range && b.offset < a.offset + a.range;
}

bool Commands::append(Command command, std::span<const Range> ranges,
                      std::span<const uint32_t> parameters) {
  command.ranges = ranges.size();
  command.parameters = parameters.size();
  if (!allRanges.reserve(allRanges.size() + ranges.size()) ||
      !allParameters.reserve(allParameters.size() + parameters.size()))
    return false;
  return commands.push(command) &&
         std::ranges::all_of(ranges, [&](const Range &range) { return allRanges.push(range); }) &&
         std::ranges::all_of(parameters, [&](uint32_t word) { return allParameters.push(word); });
}

void Commands::clear() {
  commands.clear();
  allRanges.clear();
  allParameters.clear();
}

bool Commands::operator==(const Commands &other) const {
  return std::ranges::equal(commands, other.commands) &&
         std::ranges::equal(allParameters, other.allParameters) &&
         std::ranges::equal(allRanges, other.allRanges, isSame);
}

bool Hazards::needsBarrier(const Command &command, std::span<const Range> ranges) {
  bool isNeeded = std::exchange(isIncomplete, false);
  for (size_t own = 0; own < ranges.size() && !isNeeded; ++own)
    isNeeded = std::ranges::any_of(uses, [&](const Use &use) {
      return (use.isWritten || own < command.written) && overlap(use.range, ranges[own]);
    });
  if (isNeeded)
    uses.clear();
  for (size_t own = 0; own < ranges.size(); ++own)
    isIncomplete |= uses.size() == maxUses || !uses.push({ranges[own], own < command.written});
  return isNeeded;
}

} // namespace tfaot::runtime::vulkan
