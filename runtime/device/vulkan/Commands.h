// Launches and copies that are held back until the host waits, with all their arguments.

#pragma once

#include "runtime/device/vulkan/Api.h"

namespace tfaot::runtime::vulkan {

using Range = VkDescriptorBufferInfo;

struct Command {
  /// In the place of a kernel. Its ranges are the destination and the source.
  static constexpr uint32_t copy = UINT32_MAX;

  uint32_t kernel = copy;
  uint32_t groups = 0;
  /// How many of each are its own. It writes the first `written` ranges.
  uint32_t ranges = 0, written = 0, parameters = 0;
  /// Whether it starts a new submission.
  bool startsBatch = false;

  bool operator==(const Command &) const = default;
};

class Commands {
public:
  /// Takes the counts from the lists. Returns false if memory ran out, and is then unchanged.
  [[nodiscard]] bool append(Command command, std::span<const Range> ranges,
                            std::span<const uint32_t> parameters = {});
  bool empty() const { return commands.empty(); }
  void clear();
  bool operator==(const Commands &other) const;

  /// Calls `visit` with each command and its two lists, until that returns false.
  template <typename Visitor>
  bool forEach(Visitor visit) const {
    const Range *range = allRanges.data();
    const uint32_t *parameter = allParameters.data();
    return std::ranges::all_of(commands, [&](const Command &command) {
      return visit(
          command, std::span(std::exchange(range, range + command.ranges), command.ranges),
          std::span(std::exchange(parameter, parameter + command.parameters), command.parameters));
    });
  }

private:
  Array<Command> commands;
  Array<Range> allRanges;
  Array<uint32_t> allParameters;
};

/// Finds the commands that must wait for earlier ones.
class Hazards {
public:
  /// Notes a command, and says whether a barrier must come before it.
  bool needsBarrier(const Command &command, std::span<const Range> ranges);

private:
  struct Use {
    Range range;
    bool isWritten;
  };

  /// Those since the last barrier.
  Array<Use> uses;
  /// Whether `uses` lacks some.
  bool isIncomplete = true;
};

} // namespace tfaot::runtime::vulkan
