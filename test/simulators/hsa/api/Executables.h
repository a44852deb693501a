#pragma once

#include "test/simulators/hsa/api/Agents.h"
#include "test/simulators/hsa/isa/Program.h"

namespace tfaot::simulator::hsa {

struct Executable;

struct Kernel {
  const Executable &executable;
  const Agent &agent;
  std::string name;
  /// The address of the descriptor, which is how a packet names the kernel.
  uint64_t object;
  Descriptor descriptor;
  std::vector<uint8_t> code;

  /// Decoded at the first launch.
  const Program &program();
  std::optional<Program> decoded;
};

/// A violation unless `object` is a kernel of a live and frozen executable, loaded for `agent`.
Kernel &kernelAt(uint64_t object, const Agent &agent);

} // namespace tfaot::simulator::hsa
