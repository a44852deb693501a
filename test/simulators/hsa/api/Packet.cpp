#include "test/simulators/hsa/api/Packet.h"

#include "test/simulators/hsa/api/Executables.h"
#include "test/simulators/hsa/api/Memory.h"
#include "test/simulators/hsa/isa/Launch.h"

#include <bit>

namespace tfaot::simulator::hsa {

static constexpr unsigned kernargAlignment = 16;

static unsigned headerField(uint16_t header, unsigned offset, unsigned width) {
  return header >> offset & ((1U << width) - 1);
}

static Extents gridOf(const hsa_kernel_dispatch_packet_t &packet) {
  return {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
}

static Extents groupOf(const hsa_kernel_dispatch_packet_t &packet) {
  return {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
}

Packet::Packet(const Agent &agent, const hsa_kernel_dispatch_packet_t &slot, uint64_t index)
    : fields(slot), index(index), agent(agent) {
  Site site([this] { return describe(); });
  if (type() == HSA_PACKET_TYPE_BARRIER_AND) {
    auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(fields);
    if (barrier.reserved0 || barrier.reserved1 || barrier.reserved2)
      violation("a reserved field of the packet is not zero");
    return;
  }
  if (!isDispatch())
    violation("the doorbell rang for a packet of type %u", type());

  const Kernel &kernel = kernelAt(fields.kernel_object, agent);
  kernelName = kernel.name;
  checkShape();
  if (fields.reserved0 || fields.reserved2)
    violation("a reserved field of the packet is not zero");
  if (fields.group_segment_size < kernel.descriptor.localBytes)
    violation("the packet gives %u bytes of local memory, and the kernel needs %u",
              fields.group_segment_size, kernel.descriptor.localBytes);
  if (fields.private_segment_size || kernel.descriptor.scratchBytes)
    violation("scratch memory is not simulated");
  kernargs = readKernargs();
  logEvent("launch %s", kernelName.c_str());
}

unsigned Packet::type() const {
  return headerField(fields.header, HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE);
}

bool Packet::waitsForEarlier() const {
  return headerField(fields.header, HSA_PACKET_HEADER_BARRIER, HSA_PACKET_HEADER_WIDTH_BARRIER);
}

std::vector<hsa_signal_t> Packet::dependencies() const {
  std::vector<hsa_signal_t> signals;
  if (!isDispatch())
    for (hsa_signal_t signal : std::bit_cast<hsa_barrier_and_packet_t>(fields).dep_signal)
      if (signal.handle)
        signals.push_back(signal);
  return signals;
}

unsigned Packet::acquireScope() const {
  return headerField(fields.header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
                     HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE);
}

unsigned Packet::releaseScope() const {
  return headerField(fields.header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
                     HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE);
}

bool Packet::pointsInto(const Block *block) const {
  uint64_t word = 0;
  for (size_t offset = 0; offset + sizeof word <= kernargs.size(); offset += sizeof word) {
    std::memcpy(&word, &kernargs[offset], sizeof word);
    if (DeviceMemory::get().find(word) == block)
      return true;
  }
  return false;
}

std::string Packet::describe() const {
  std::string packet = "packet " + std::to_string(index);
  return kernelName.empty() ? packet : "kernel " + kernelName + ", " + packet;
}

void Packet::checkShape() const {
  Extents grid = gridOf(fields), group = groupOf(fields);
  unsigned dimensions = fields.setup >> HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  if (dimensions < 1 || dimensions > grid.size())
    violation("a launch of %u dimensions", dimensions);
  for (unsigned axis = 0; axis < grid.size(); ++axis)
    if (!grid[axis] || !group[axis] || (axis >= dimensions && (grid[axis] > 1 || group[axis] > 1)))
      violation("axis %u of a launch of %u dimensions has %u work-items in groups of %u", axis,
                dimensions, grid[axis], group[axis]);
  if (uint64_t items = static_cast<uint64_t>(group[0]) * group[1] * group[2]; items > maxGroupSize)
    violation("launch past the device's limits: %lu work-items in a group", items);
  if (fields.group_segment_size > maxLocalBytes)
    violation("launch past the device's limits: %u bytes of local memory",
              fields.group_segment_size);
}

std::vector<uint8_t> Packet::readKernargs() const {
  uint32_t size = kernelAt(fields.kernel_object, agent).descriptor.kernargBytes;
  if (size == 0)
    return {};
  accessAs(agent);
  const uint8_t *bytes = DeviceMemory::get().read(
      reinterpret_cast<uint64_t>(fields.kernarg_address), size, kernargAlignment);
  return {bytes, bytes + size};
}

void Packet::dispatch(uint64_t address) const {
  Kernel &kernel = kernelAt(fields.kernel_object, agent);
  if (readKernargs() != kernargs)
    violation("the kernel argument block changed before its kernel ended");
  accessAs(agent);
  std::memcpy(DeviceMemory::get().write(address, sizeof fields), &fields, sizeof fields);
  run({.chip = *agent.chip,
       .descriptor = kernel.descriptor,
       .program = kernel.program(),
       .grid = gridOf(fields),
       .group = groupOf(fields),
       .localBytes = fields.group_segment_size,
       .packetAddress = address,
       .kernargAddress = reinterpret_cast<uint64_t>(fields.kernarg_address),
       .id = index});
}

} // namespace tfaot::simulator::hsa
