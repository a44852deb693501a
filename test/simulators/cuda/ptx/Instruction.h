// What an instruction's decoder works with. It takes the modifiers that it knows and emits steps;
// a modifier that nobody took is a violation.

#pragma once

#include "test/simulators/cuda/ptx/Lanewise.h"
#include "test/simulators/cuda/ptx/Module.h"
#include "test/simulators/cuda/ptx/Type.h"

#include <span>

namespace tfaot::simulator::ptx {

struct Operand {
  enum Kind { Scalar, Address, Vector };

  Kind kind = Scalar;
  /// A scalar, or an address's base.
  Row row = sinkRow;
  /// Where the variable lies that `row` points to. Generic if it is not a variable.
  Space space = Space::Generic;
  int64_t offset = 0;
  std::vector<Row> elements;
};

class Instruction {
public:
  /// `common` holds the guard and the text, which all its steps share.
  Instruction(std::string_view opcode, Step common, Header header, Kernel &kernel);

  bool take(std::string_view modifier);
  /// The position in `choices` of the one that is there, if any.
  std::optional<size_t> takeOneOf(std::initializer_list<std::string_view> choices);
  size_t requireOneOf(std::initializer_list<std::string_view> choices);
  /// The first type that is left, which must be of one of `kinds`, as in "us".
  Type takeType(std::string_view kinds, unsigned minBits = 16);
  bool hasFloatType() const;
  bool isGuarded() const { return common.guard != sinkRow; }
  void requireTarget(unsigned target) const;
  void checkAllTaken() const;

  /// The rows of its operands, which must be `count` scalars.
  Step::Rows scalars(size_t count) const;
  Row constant(uint64_t value) { return kernel.constant(value); }
  Row scratch() { return nextScratch++; }

  void emit(Step::Handler run, Step::Rows rows = {}, int64_t immediate = 0);

  /// Emits a step that sets the first of `rows` to `Formula` of the others, in each lane.
  template <typename Formula>
  void compute(Formula, Step::Rows rows) {
    emit(Lanewise<Formula>::run, rows);
  }
  /// The same on its own operands.
  template <typename Formula>
  void compute(Formula formula) {
    compute(formula, scalars(Lanewise<Formula>::arity + 1));
  }
  /// The same into a scratch row, which it returns.
  template <typename Formula, typename... Operands>
  Row derive(Formula formula, Operands... from) {
    Row result = scratch();
    compute(formula, {result, from...});
    return result;
  }

  const std::string_view name;
  std::vector<Operand> operands;

private:
  std::vector<std::string_view> modifiers;
  Step common;
  Header header;
  Kernel &kernel;
  Row nextScratch = firstScratchRow;
};

using Decoders = std::map<std::string_view, void (*)(Instruction &)>;

/// One for each file of instructions. A name may be among both the floats' and the integers'.
Decoders controlDecoders();
Decoders conversionDecoders();
Decoders floatDecoders();
Decoders integerDecoders();
Decoders bitDecoders();
Decoders memoryDecoders();

void decodeInstruction(Instruction &instruction);

void emitJump(Instruction &instruction, uint32_t label);
void emitIndexedJump(Instruction &instruction, Row index, std::span<const uint32_t> labels);

} // namespace tfaot::simulator::ptx
