#pragma once

#include "test/simulators/hsa/api/Api.h"
#include "test/simulators/hsa/isa/Chip.h"

#include <span>
#include <vector>

namespace tfaot::simulator::hsa {

/// A code object as it lies in memory.
struct Image {
  struct Symbol {
    std::string name;
    uint64_t offset;
    uint64_t size;
    bool isFunction;
  };

  std::vector<uint8_t> bytes;
  std::vector<Symbol> symbols;
};

/// Checks and lays out the ELF file in `bytes`, with the status that ROCr 5.2 would give.
hsa_status_t loadImage(std::span<const uint8_t> bytes, const Chip &chip, Image &image);

} // namespace tfaot::simulator::hsa
