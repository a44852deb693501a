#include "test/simulators/cuda/ptx/Instruction.h"

#include "test/simulators/common/Violation.h"

#include <algorithm>

namespace tfaot::simulator::ptx {

Instruction::Instruction(std::string_view opcode, Step common, Header header, Kernel &kernel)
    : name(opcode.substr(0, opcode.find('.', 1))), common(common), header(header), kernel(kernel) {
  for (opcode.remove_prefix(name.size()); !opcode.empty();
       opcode.remove_prefix(modifiers.back().size()))
    modifiers.push_back(opcode.substr(0, opcode.find('.', 1)));
}

bool Instruction::take(std::string_view modifier) { return std::erase(modifiers, modifier) != 0; }

std::optional<size_t> Instruction::takeOneOf(std::initializer_list<std::string_view> choices) {
  for (const std::string_view &choice : choices)
    if (take(choice))
      return &choice - choices.begin();
  return std::nullopt;
}

size_t Instruction::requireOneOf(std::initializer_list<std::string_view> choices) {
  if (std::optional<size_t> choice = takeOneOf(choices))
    return *choice;
  violation("unknown instruction: it lacks a modifier such as '%s'",
            std::string(*choices.begin()).c_str());
}

Type Instruction::takeType(std::string_view kinds, unsigned minBits) {
  auto found = std::ranges::find_if(modifiers, [](auto name) { return !!Type::named(name); });
  if (found == modifiers.end())
    violation("unknown instruction: it has no known type");
  Type type = *Type::named(*found);
  if (kinds.find(type.kind) == std::string_view::npos ||
      (type.kind != Type::Predicate && type.bits < minBits))
    unknown("type", *found);
  modifiers.erase(found);
  return type;
}

bool Instruction::hasFloatType() const {
  return std::ranges::any_of(modifiers, [](std::string_view modifier) {
    std::optional<Type> type = Type::named(modifier);
    return modifier == ".f32x2" || (type && type->kind == Type::Float);
  });
}

void Instruction::requireTarget(unsigned target) const {
  if (header.target < target)
    violation("it needs sm_%u, but the target is sm_%u", target, header.target);
}

void Instruction::checkAllTaken() const {
  if (!modifiers.empty())
    unknown("modifier", modifiers.front());
}

Step::Rows Instruction::scalars(size_t count) const {
  auto isScalar = [](const Operand &operand) { return operand.kind == Operand::Scalar; };
  if (operands.size() != count || !std::ranges::all_of(operands, isScalar))
    violation("unknown instruction: expected %zu scalar operands", count);
  Step::Rows rows = {};
  std::ranges::transform(operands, rows.begin(), &Operand::row);
  return rows;
}

void Instruction::emit(Step::Handler run, Step::Rows rows, int64_t immediate) {
  Step &step = kernel.steps.emplace_back(common);
  step.run = run;
  step.rows = rows;
  step.immediate = immediate;
}

void decodeInstruction(Instruction &instruction) {
  static const Decoders floats = floatDecoders();
  static const Decoders others = [] {
    Decoders all;
    for (auto family :
         {controlDecoders, conversionDecoders, integerDecoders, bitDecoders, memoryDecoders})
      all.merge(family());
    return all;
  }();
  bool isFloat = instruction.hasFloatType() && floats.contains(instruction.name);
  const Decoders &decoders = isFloat ? floats : others;
  auto decoder = decoders.find(instruction.name);
  if (decoder == decoders.end())
    unknown("instruction", instruction.name);
  decoder->second(instruction);
}

} // namespace tfaot::simulator::ptx
