#include "test/simulators/hsa/isa/Syntax.h"

#include "test/simulators/hsa/isa/Opcode.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <bit>

using llvm::StringRef;

namespace tfaot::simulator::hsa {

[[noreturn]] static void refuse(const char *what, StringRef text) {
  violation("unknown %s '%s'", what, text.str().c_str());
}

/// Splits at the commas and spaces that no bracket encloses.
static llvm::SmallVector<StringRef> splitWords(StringRef text) {
  llvm::SmallVector<StringRef> words;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    char c = i < text.size() ? text[i] : ' ';
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth > 0 || (c != ',' && c != ' '))
      continue;
    if (i > start)
      words.push_back(text.slice(start, i));
    start = i + 1;
  }
  return words;
}

static bool unwrap(StringRef &text, StringRef open, StringRef close) {
  return text.consume_front(open) && text.consume_back(close);
}

static int64_t parseNumber(StringRef text) {
  bool negative = text.consume_front("-");
  uint64_t value;
  if (text.getAsInteger(0, value))
    refuse("number", text);
  return negative ? -value : value;
}

static Operand registers(unsigned first, unsigned count) {
  return {first < reg::firstVector ? Operand::Scalar : Operand::Vector, static_cast<uint8_t>(count),
          static_cast<uint16_t>(first)};
}

static std::optional<Operand> parseRegisters(StringRef text) {
  auto named = llvm::StringSwitch<std::optional<Operand>>(text)
                   .Cases({"null", "off"}, Operand{})
                   .Case("vcc", registers(reg::vcc, 2))
                   .Case("vcc_lo", registers(reg::vcc, 1))
                   .Case("vcc_hi", registers(reg::vcc + 1, 1))
                   .Case("exec", registers(reg::exec, 2))
                   .Case("exec_lo", registers(reg::exec, 1))
                   .Case("exec_hi", registers(reg::exec + 1, 1))
                   .Case("flat_scratch_lo", registers(reg::flatScratch, 1))
                   .Case("flat_scratch_hi", registers(reg::flatScratch + 1, 1))
                   .Case("m0", registers(reg::m0, 1))
                   .Default(std::nullopt);
  if (named)
    return named;
  unsigned base = text.starts_with("v") ? reg::firstVector : 0;
  if (!text.consume_front("v") && !text.consume_front("s"))
    return std::nullopt;
  unwrap(text, "[", "]");
  auto [from, to] = text.split(':');
  unsigned first, last;
  if (from.getAsInteger(10, first) || (to.empty() ? from : to).getAsInteger(10, last))
    return std::nullopt;
  return registers(base + first, last - first + 1);
}

static std::optional<Operand> parseConstant(StringRef text) {
  if (text.empty() || (text[0] != '-' && !llvm::isDigit(text[0])))
    return std::nullopt;
  if (double real; text.contains('.') && !text.getAsDouble(real))
    return Operand{.kind = Operand::Real, .bits = std::bit_cast<uint64_t>(real)};
  return Operand{.kind = text.contains("0x") ? Operand::Literal : Operand::Integer,
                 .bits = static_cast<uint64_t>(parseNumber(text))};
}

/// A field of the mode register, as the mask of its bits.
static Operand parseModeField(StringRef text) {
  auto words = splitWords(text);
  if (words.size() != 3 || words[0] != "HW_REG_MODE")
    refuse("hardware register", text);
  Field field{static_cast<uint8_t>(parseNumber(words[1])),
              static_cast<uint8_t>(parseNumber(words[2]))};
  return {.kind = Operand::Literal, .bits = field.mask()};
}

static std::optional<Operand> parseOperand(StringRef text) {
  if (unwrap(text, "hwreg(", ")"))
    return parseModeField(text);
  bool signExtend = unwrap(text, "sext(", ")");
  bool isNegativeNumber = text.size() > 1 && llvm::isDigit(text[1]);
  bool neg = unwrap(text, "neg(", ")") || (!isNegativeNumber && text.consume_front("-"));
  bool abs = unwrap(text, "|", "|");
  unwrap(text, "lit(", ")");
  std::optional<Operand> operand = parseRegisters(text);
  if (!operand)
    operand = parseConstant(text);
  if (operand) {
    operand->signExtend = signExtend;
    operand->neg = neg;
    operand->abs = abs;
  }
  return operand;
}

static Field parseField(StringRef text) {
  if (text == "DWORD")
    return {};
  if (text.consume_front("WORD_"))
    return {static_cast<uint8_t>(16 * parseNumber(text)), 16};
  if (text.consume_front("BYTE_"))
    return {static_cast<uint8_t>(8 * parseNumber(text)), 8};
  refuse("field", text);
}

/// `[1,0,1]`, with the first entry in the lowest bit.
static uint8_t parseBits(StringRef text) {
  unwrap(text, "[", "]");
  uint8_t bits = 0;
  auto words = splitWords(text);
  for (StringRef word : llvm::reverse(words))
    bits = bits << 1 | parseNumber(word);
  return bits;
}

/// Outside VOP3P, op_sel picks the high halves of the sources and then of the result.
static void selectHalves(Instruction &instruction, uint8_t bits) {
  constexpr Field high{16, 16};
  for (unsigned i = 0; i < instruction.sources(); ++i)
    if (bits >> i & 1)
      instruction.operands[instruction.results + i].field = high;
  if (bits >> instruction.sources() & 1) {
    instruction.operands[0].field = high;
    instruction.unused = Unused::Preserve;
  }
}

static bool parseFieldModifier(Instruction &instruction, StringRef name, StringRef value) {
  if (name == "dst_sel")
    instruction.operands[0].field = parseField(value);
  else if (name == "src0_sel" || name == "src1_sel")
    instruction.operands[instruction.results + (name == "src1_sel")].field = parseField(value);
  else if (name == "dst_unused")
    instruction.unused = llvm::StringSwitch<Unused>(value)
                             .Case("UNUSED_SEXT", Unused::SignExtend)
                             .Case("UNUSED_PRESERVE", Unused::Preserve)
                             .Default(Unused::Pad);
  else if (name == "op_sel")
    selectHalves(instruction, parseBits(value));
  else
    return false;
  return true;
}

static bool parsePackingModifier(Instruction &instruction, StringRef name, StringRef value) {
  if (name == "op_sel")
    instruction.opSel = parseBits(value);
  else if (name == "op_sel_hi")
    instruction.opSelHigh = parseBits(value);
  else if (name == "neg_lo")
    instruction.negLow = parseBits(value);
  else if (name == "neg_hi")
    instruction.negHigh = parseBits(value);
  else
    return false;
  return true;
}

static bool parseMemoryModifier(Instruction &instruction, StringRef name, StringRef value) {
  if (name == "offset" || name == "offset0")
    instruction.offset = parseNumber(value);
  else if (name == "offset1")
    instruction.secondOffset = parseNumber(value);
  else
    return name == "glc" || name == "slc" || name == "dlc"; // There are no caches to steer.
  return true;
}

static bool parseCounter(Instruction &instruction, StringRef text) {
  if (unwrap(text, "vmcnt(", ")"))
    instruction.vmCount = parseNumber(text);
  else if (unwrap(text, "lgkmcnt(", ")"))
    instruction.lgkmCount = parseNumber(text);
  else
    return text.starts_with("expcnt("); // Compute kernels export nothing.
  return true;
}

static void parseModifier(Instruction &instruction, StringRef text) {
  auto [name, value] = text.split(':');
  unsigned allowed = instruction.opcode->modifiers;
  instruction.clamp |= name == "clamp";
  bool known = (allowed & Clamp && name == "clamp") ||
               (allowed & Fields && parseFieldModifier(instruction, name, value)) ||
               (allowed & Packing && parsePackingModifier(instruction, name, value)) ||
               (allowed & Offsets && parseMemoryModifier(instruction, name, value)) ||
               (allowed & Counters && parseCounter(instruction, text));
  if (!known)
    refuse("operand or modifier", text);
}

void parse(Instruction &instruction) {
  auto words = splitWords(instruction.text);
  StringRef mnemonic = words.front();
  instruction.isSdwa = mnemonic.consume_back("_sdwa");
  if (!mnemonic.consume_back("_e32"))
    mnemonic.consume_back("_e64");
  const Opcode *opcode = instruction.opcode = OpcodeTable::get().find(mnemonic.str());
  if (!opcode)
    refuse("instruction", mnemonic);
  if (opcode->ignoresOperands)
    return;

  const StringRef *word = words.begin() + 1;
  for (; word != words.end(); ++word) {
    std::optional<Operand> operand = parseOperand(*word);
    if (!operand)
      break;
    if ((operand->abs || operand->neg) && !(opcode->modifiers & Signs))
      refuse("modifier on", *word);
    instruction.operands.push_back(*operand);
  }
  // RDNA's v_cmpx has no result but exec.
  if (mnemonic.starts_with("v_cmpx") && instruction.operands.size() == 2)
    instruction.operands.insert(instruction.operands.begin(), Operand{});
  instruction.results = opcode->results;
  for (; word != words.end(); ++word)
    parseModifier(instruction, *word);
  if (opcode->accumulates)
    instruction.operands.push_back(instruction.result());
}

} // namespace tfaot::simulator::hsa
