#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tfaot::simulator::hsa {

/// Cards of `Gcn5` are listed, but their code is not executed.
enum class Generation { Gcn3, Gcn5, Rdna2 };

struct Chip {
  const char *name;
  const char *product;
  Generation generation;
  unsigned elfMachine;
  unsigned waveSize;
  unsigned computeUnits;
};

/// Null unless `name` is simulated.
const Chip *findChip(std::string_view name);

// The same on every chip.
inline constexpr uint32_t maxGroupSize = 1024;
inline constexpr uint32_t maxLocalBytes = 64 * 1024;

} // namespace tfaot::simulator::hsa
