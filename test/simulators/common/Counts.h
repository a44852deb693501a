// The file that `TFAOT_SIMULATE_COUNTS` names: a line of JSON for each launch and each wait.

#pragma once

#include "test/simulators/common/Counter.h"

#include <deque>
#include <mutex>
#include <string_view>

namespace tfaot::simulator {

enum class InstructionClass {
  MultiplyAdd,
  Float,
  /// And moves and selections.
  Integer,
  GlobalLoad,
  GlobalStore,
  LocalLoad,
  LocalStore,
  /// And branches, and loads of arguments.
  Scalar,
  /// Barriers, waits and no-ops.
  Wait,
};

struct InstructionFacts {
  std::string_view text;
  /// None if it only continues the one before, whose issue it shares.
  std::optional<InstructionClass> kind;
  bool fallsThrough;
};

struct LaunchFacts {
  struct Registers {
    unsigned vector, scalar, scratchBytes;
  };

  std::string_view kernel;
  uint64_t groups, groupSize, waveSize, localBytes;
  /// PTX leaves them to its assembler.
  std::optional<Registers> registers;
  std::vector<InstructionFacts> instructions;
};

class LaunchCounts {
public:
  LaunchCounts(size_t instructions, unsigned segmentBytes);

  bool areWanted() const { return path != nullptr; }
  /// For the calling thread. Null unless the counts are wanted.
  Counter *addCounter();
  void write(const LaunchFacts &launch) const;

private:
  const char *const path;
  const size_t instructions;
  const unsigned segmentBytes;
  std::deque<Counter> counters;
  std::mutex mutex;
};

/// A blocking call returns. Kernels run only in those, so it waited if any ran since the last.
void countWait();

} // namespace tfaot::simulator
