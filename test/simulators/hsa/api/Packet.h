#pragma once

#include "test/simulators/common/DeviceMemory.h"
#include "test/simulators/hsa/api/Agents.h"

#include <vector>

namespace tfaot::simulator::hsa {

/// An AQL packet, a kernel dispatch or a barrier, as it was when the doorbell rang.
class Packet {
public:
  /// Checks all that can be known before it runs.
  Packet(const Agent &agent, const hsa_kernel_dispatch_packet_t &slot, uint64_t index);

  bool isDispatch() const { return type() == HSA_PACKET_TYPE_KERNEL_DISPATCH; }
  bool waitsForEarlier() const;
  /// The signals that a barrier packet waits for.
  std::vector<hsa_signal_t> dependencies() const;
  unsigned acquireScope() const;
  unsigned releaseScope() const;
  /// Whether an argument is an address in `block`.
  bool pointsInto(const Block *block) const;
  std::string describe() const;

  /// Runs the kernel, which may read this packet at `address`.
  void dispatch(uint64_t address) const;

  const hsa_kernel_dispatch_packet_t fields;
  const uint64_t index;

private:
  unsigned type() const;
  void checkShape() const;
  /// The kernel's arguments as they are now.
  std::vector<uint8_t> readKernargs() const;

  const Agent &agent;
  std::string kernelName;
  std::vector<uint8_t> kernargs;
};

} // namespace tfaot::simulator::hsa
