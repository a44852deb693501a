// Makes the waves of each work-group, as "Initial Kernel Execution State" in LLVM's AMDGPUUsage
// describes them, and takes them from barrier to barrier.

#include "test/simulators/hsa/isa/Launch.h"

#include "test/simulators/common/Groups.h"
#include "test/simulators/hsa/isa/Facts.h"
#include "test/simulators/hsa/isa/Wave.h"

#include <algorithm>
#include <hsa/amd_hsa_kernel_code.h>

namespace tfaot::simulator::hsa {

static U64 volume(const Extents &extents) {
  return static_cast<U64>(extents[0]) * extents[1] * extents[2];
}

static Extents coordinates(U64 number, const Extents &extents) {
  return {static_cast<U32>(number % extents[0]), static_cast<U32>(number / extents[0] % extents[1]),
          static_cast<U32>(number / extents[0] / extents[1])};
}

static void setScalars(Wave &wave, const Launch &launch, const Extents &groupId) {
  const Descriptor &descriptor = launch.descriptor;
  uint16_t next = 0;
  // Without a value the registers keep their poison: there is no scratch, and no queue to read.
  auto provide = [&](U32 property, uint8_t count, std::optional<U64> value = std::nullopt) {
    if (!(descriptor.properties & property))
      return;
    if (value)
      wave.writeScalar({Operand::Scalar, count, next}, *value);
    next += count;
  };
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, 4);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_DISPATCH_PTR, 2, launch.packetAddress);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_QUEUE_PTR, 2);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_KERNARG_SEGMENT_PTR, 2, launch.kernargAddress);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_DISPATCH_ID, 2, launch.id);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_FLAT_SCRATCH_INIT, 2);
  provide(AMD_KERNEL_CODE_PROPERTIES_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, 1, 0);

  next = descriptor.userRegisters;
  for (unsigned axis = 0; axis < groupId.size(); ++axis)
    if (descriptor.wantsGroupId[axis])
      wave.scalar(next++) = groupId[axis];
}

static void setItemIds(Wave &wave, const Descriptor &descriptor, const Extents &group) {
  wave.forEachActive([&](unsigned lane) {
    Extents itemId = coordinates(wave.firstItem + lane, group);
    for (unsigned axis = 0; axis < descriptor.itemIdDimensions; ++axis)
      wave.vector(reg::firstVector + axis)[lane] = itemId[axis];
  });
}

static void runWaves(std::vector<Wave> &waves, LocalMemory &local) {
  auto hasEnded = [](const Wave &wave) { return wave.state == Wave::State::Ended; };
  while (true) {
    for (Wave &wave : waves)
      wave.run();
    if (std::ranges::all_of(waves, hasEnded))
      return;
    if (std::ranges::any_of(waves, hasEnded)) {
      Site site([&] { return std::ranges::find_if_not(waves, hasEnded)->describeLast(); });
      violation("divergent barrier: another wave of the group has ended");
    }
    local.barrier();
  }
}

static void runGroup(const Launch &launch, const Extents &groupId, LocalMemory &local,
                     Counter *counter) {
  Extents group;
  for (unsigned axis = 0; axis < group.size(); ++axis)
    group[axis] =
        std::min(launch.group[axis], launch.grid[axis] - groupId[axis] * launch.group[axis]);

  std::vector<Wave> waves;
  unsigned items = volume(group);
  waves.reserve(items / launch.descriptor.waveSize + 1);
  for (unsigned first = 0; first < items; first += launch.descriptor.waveSize) {
    Wave &wave = waves.emplace_back(launch.chip, launch.descriptor, launch.program, local, counter,
                                    first, items);
    setScalars(wave, launch, groupId);
    setItemIds(wave, launch.descriptor, group);
  }
  local.reset();
  runWaves(waves, local);
}

void run(const Launch &launch) {
  Extents groups;
  for (unsigned axis = 0; axis < groups.size(); ++axis)
    groups[axis] = (launch.grid[axis] - 1) / launch.group[axis] + 1;
  LaunchCounts counts(std::ranges::size(launch.program), segmentBytes(launch.chip));
  runGroups(volume(groups), [&](GroupQueue &queue) {
    Counter *counter = counts.addCounter();
    LocalMemory local(launch.localBytes);
    while (std::optional<Group> group = queue.next()) {
      if (counter)
        counter->weight = group->weight;
      runGroup(launch, coordinates(group->number, groups), local, counter);
    }
  });
  if (counts.areWanted())
    counts.write(factsOf(launch, volume(groups)));
}

} // namespace tfaot::simulator::hsa
