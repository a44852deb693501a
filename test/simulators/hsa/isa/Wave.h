#pragma once

#include "test/simulators/common/Counter.h"
#include "test/simulators/common/LocalMemory.h"
#include "test/simulators/hsa/isa/Numbers.h"
#include "test/simulators/hsa/isa/Opcode.h"
#include "test/simulators/hsa/isa/Program.h"
#include "test/simulators/hsa/isa/Scoreboard.h"

namespace tfaot::simulator::hsa {

/// A value for each lane. A wave of 32 uses the first half.
template <typename T>
using Lanes = std::array<T, 64>;

/// A wavefront: its registers, and how operands are read from and written to them.
class Wave {
public:
  enum class State { Running, AtBarrier, Ended };

  /// Its first lane is work-item `firstItem` of a group of `groupSize`. It starts at the kernel's
  /// entry, with poison in every register.
  Wave(const Chip &chip, const Descriptor &descriptor, const Program &program, LocalMemory &local,
       Counter *counter, unsigned firstItem, unsigned groupSize);

  /// Runs to a barrier or the end.
  void run();
  /// The instruction that is running or ran last, for a violation.
  std::string describeLast() const { return program.describe(*last); }
  void jump(U64 position);

  U32 &scalar(unsigned index) { return scalars[index]; }
  U32 scalar(unsigned index) const { return scalars[index]; }
  Lanes<U32> &vector(unsigned index) { return vectors[index - reg::firstVector]; }
  const Lanes<U32> &vector(unsigned index) const { return vectors[index - reg::firstVector]; }

  /// An operand that is not a vector register.
  template <typename T>
  T readScalar(const Operand &operand) const;
  void writeScalar(const Operand &operand, U64 value);

  /// A bit for each lane, in one scalar register or two.
  U64 readMask(unsigned index) const;
  U64 exec() const { return readMask(reg::exec); }
  void setExec(U64 mask);

  /// A source of a vector instruction, with its modifiers and the denormal mode applied.
  template <typename T>
  Lanes<T> read(const Instruction &instruction, unsigned source) const;
  /// Likewise its result, to the active lanes.
  template <typename T>
  void write(const Instruction &instruction, Lanes<T> &values);

  void setMode(U32 mask, U32 bits);
  template <typename T>
  bool flushesSources(const Instruction &instruction) const {
    return flushes(instruction, sizeof(T) == 4 ? 4 : 6);
  }
  template <typename T>
  bool flushesResults(const Instruction &instruction) const {
    return flushes(instruction, sizeof(T) == 4 ? 5 : 7);
  }

  template <typename Visit>
  void forEachActive(Visit visit) const {
    for (U64 left = exec(); left; left &= left - 1)
      visit(static_cast<unsigned>(std::countr_zero(left)));
  }

  const Chip &chip;
  const Program &program;
  LocalMemory &local;
  /// Null unless counts are wanted.
  Counter *const counter;
  const unsigned size;
  const unsigned firstItem;
  /// The lanes that have a work-item.
  const U64 populated;
  const bool isWholeGroup;

  State state = State::Running;
  bool scc = false;
  Scoreboard scoreboard;

private:
  /// `modeBit` is the bit of the MODE register that allows denormals.
  bool flushes(const Instruction &instruction, unsigned modeBit) const;
  void writeWords(unsigned index, const Lanes<U32> &words);
  void checkArrived(const Instruction &instruction) const;

  const Instruction *last = nullptr, *next = nullptr;
  U32 mode = 0;
  std::array<U32, reg::exec + 2> scalars;
  std::vector<Lanes<U32>> vectors;
};

} // namespace tfaot::simulator::hsa
