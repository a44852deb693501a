// Opcodes that depend on a lane's position in the wave.

#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

static void select(Wave &wave, const Instruction &instruction) {
  Lanes<U32> values = wave.read<U32>(instruction, 0), chosen = wave.read<U32>(instruction, 1);
  for (U64 left = wave.readScalar<U64>(instruction.source(2)) & wave.exec(); left; left &= left - 1)
    values[std::countr_zero(left)] = chosen[std::countr_zero(left)];
  wave.write(instruction, values);
}

static unsigned namedLane(const Wave &wave, const Instruction &instruction) {
  return wave.readScalar<U32>(instruction.source(1)) % wave.size;
}

static void readLane(Wave &wave, const Instruction &instruction) {
  wave.writeScalar(instruction.result(),
                   wave.read<U32>(instruction, 0)[namedLane(wave, instruction)]);
}

static void readFirstLane(Wave &wave, const Instruction &instruction) {
  unsigned lane = wave.exec() ? std::countr_zero(wave.exec()) : 0;
  wave.writeScalar(instruction.result(), wave.read<U32>(instruction, 0)[lane]);
}

static void writeLane(Wave &wave, const Instruction &instruction) {
  wave.vector(instruction.result().index)[namedLane(wave, instruction)] =
      wave.readScalar<U32>(instruction.source(0));
}

/// Counts the bits below each lane's own, in the half of a mask that starts at bit `First`.
template <unsigned First>
static void countBelow(Wave &wave, const Instruction &instruction) {
  Lanes<U32> masks = wave.read<U32>(instruction, 0), sums = wave.read<U32>(instruction, 1);
  for (unsigned lane = 0; lane < wave.size; ++lane)
    sums[lane] += std::popcount(U64(masks[lane]) << First & ((U64{1} << lane) - 1));
  wave.write(instruction, sums);
}

void addLanes(OpcodeTable &table) {
  table.add("v_cndmask_b32", {select, Fields | Signs});
  table.add("v_readlane_b32", {readLane});
  table.add("v_readfirstlane_b32", {readFirstLane});
  table.add("v_writelane_b32", {writeLane});
  table.add("v_mbcnt_lo_u32_b32", {countBelow<0>});
  table.add("v_mbcnt_hi_u32_b32", {countBelow<32>});
}

} // namespace tfaot::simulator::hsa
