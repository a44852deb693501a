#pragma once

#include "test/simulators/hsa/isa/Instruction.h"

#include <array>

namespace tfaot::simulator::hsa {

/// Knows which registers a load may not have reached yet. The hardware does not: without
/// `s_waitcnt` it reads whatever was there before.
class Scoreboard {
public:
  enum Counter : uint8_t { VectorMemory, Local, ScalarMemory };

  /// Counts an access; `result` is null for a store.
  void issue(Counter counter, const Operand &result = {}) {
    ++issued[counter];
    for (unsigned i = 0; i < result.count; ++i)
      arrivals[result.index + i] = {counter, issued[counter]};
  }

  /// Waits until at most `left` accesses are in flight. Those of one counter end in order, except
  /// scalar loads.
  void wait(Counter counter, unsigned left) {
    if (issued[counter] - ended[counter] > left && (counter != ScalarMemory || left == 0))
      ended[counter] = issued[counter] - left;
  }

  bool isIdle() const { return issued == ended; }

  void check(const Operand &operand) const {
    for (unsigned i = 0; i < operand.count; ++i)
      if (Arrival arrival = arrivals[operand.index + i]; arrival.access > ended[arrival.counter])
        violation("a register is used before an s_waitcnt for the load that writes it");
  }

private:
  struct Arrival {
    Counter counter;
    uint32_t access;
  };

  std::array<uint32_t, 3> issued{}, ended{};
  std::array<Arrival, reg::count> arrivals{};
};

} // namespace tfaot::simulator::hsa
