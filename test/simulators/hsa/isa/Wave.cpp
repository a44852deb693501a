#include "test/simulators/hsa/isa/Wave.h"

namespace tfaot::simulator::hsa {

/// A NaN as a float, and far from any memory as an address or an index. Compilers do read
/// registers whose value cannot matter, so reading it is no violation in itself.
static constexpr U32 poison = 0x7ffadead;

Wave::Wave(const Chip &chip, const Descriptor &descriptor, const Program &program,
           LocalMemory &local, Counter *counter, unsigned firstItem, unsigned groupSize)
    : chip(chip), program(program), local(local), counter(counter), size(descriptor.waveSize),
      firstItem(firstItem), populated(~U64{0} >> (64 - std::min(size, groupSize - firstItem))),
      isWholeGroup(groupSize <= size), vectors(descriptor.vectorRegisters) {
  scalars.fill(poison);
  // M0 bounds local addresses on GCN3, where poison would let them all through.
  scalars[reg::m0] = 0;
  for (Lanes<U32> &lanes : vectors)
    lanes.fill(poison);
  setExec(populated);
  setMode(~0U, descriptor.mode);
  next = program.at(0);
}

void Wave::run() {
  Site site([this] { return describeLast(); });
  for (state = State::Running; state == State::Running;) {
    if (next == program.end())
      violation("execution runs past the kernel's last instruction");
    last = next++;
    if (counter)
      counter->issue(last - program.begin());
    if (!scoreboard.isIdle())
      checkArrived(*last);
    last->opcode->run(*this, *last);
  }
}

void Wave::jump(U64 position) {
  next = program.at(position);
  if (counter)
    counter->jump(next - program.begin());
}

void Wave::checkArrived(const Instruction &instruction) const {
  // Loads end in order, so one may overwrite the result of another.
  unsigned first = instruction.opcode->loads ? instruction.results : 0;
  for (const Operand &operand : std::span(instruction.operands).subspan(first))
    scoreboard.check(operand);
}

U64 Wave::readMask(unsigned index) const {
  return scalars[index] | (size == 64 ? static_cast<U64>(scalars[index + 1]) << 32 : 0);
}

void Wave::setExec(U64 mask) {
  scalars[reg::exec] = mask;
  scalars[reg::exec + 1] = mask >> 32;
}

void Wave::setMode(U32 mask, U32 bits) {
  constexpr U32 denormalBits = 0xf0, dx10ClampAndIeee = 0x300;
  mode = (mode & ~mask) | (bits & mask);
  if ((mode & ~denormalBits) != dx10ClampAndIeee)
    violation("unknown float mode: only IEEE mode, DX10 clamps and rounding to even are known");
}

bool Wave::flushes(const Instruction &instruction, unsigned modeBit) const {
  Denormals rule = instruction.opcode->denormals;
  if (rule == Denormals::Kept ||
      (rule == Denormals::KeptOnGcn3 && chip.generation == Generation::Gcn3))
    return false;
  return rule == Denormals::Flushed || !(mode >> modeBit & 1);
}

} // namespace tfaot::simulator::hsa
