// Scalar and vector comparisons. An opcode's variant is the set of relations that make it true.

#include "test/simulators/hsa/opcodes/Lanewise.h"

namespace tfaot::simulator::hsa {

namespace {
enum Relation : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
} // namespace

/// Marks the variants that also write their result to EXEC.
static constexpr unsigned writesExec = 16;

/// In the order of the sets that they stand for.
static constexpr std::array floatConditions{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                            "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
static constexpr std::array integerConditions{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};

template <typename T>
static unsigned relationOf(T a, T b) {
  if (a == b)
    return Equal;
  return a < b ? Less : (a > b ? Greater : Unordered);
}

/// The bit of v_cmp_class's mask that stands for `x`.
template <Float T>
static unsigned classOf(T x) {
  if (isNan(x))
    return isSignaling(x) ? 0 : 1;
  // Zero, denormal, normal and infinite lie on either side of the middle.
  unsigned magnitude = !isFinite(x) ? 3 : (exponentOf(x) ? 2 : isDenormal(x));
  return isNegative(x) ? 5 - magnitude : 6 + magnitude;
}

static void writeCondition(Wave &wave, const Instruction &instruction, U64 mask) {
  wave.writeScalar(instruction.result(), mask);
  if (instruction.opcode->variant & writesExec)
    wave.setExec(mask);
}

template <typename T>
static void compareLanes(Wave &wave, const Instruction &instruction) {
  Lanes<T> a = wave.read<T>(instruction, 0), b = wave.read<T>(instruction, 1);
  unsigned accepted = instruction.opcode->variant;
  writeCondition(wave, instruction, maskWhere(wave, [&](unsigned lane) {
                   return relationOf(a[lane], b[lane]) & accepted;
                 }));
}

template <Float T>
static void classifyLanes(Wave &wave, const Instruction &instruction) {
  Lanes<T> values = wave.read<T>(instruction, 0);
  Lanes<U32> classes = wave.read<U32>(instruction, 1);
  writeCondition(wave, instruction, maskWhere(wave, [&](unsigned lane) {
                   return classes[lane] >> classOf(values[lane]) & 1;
                 }));
}

template <typename T, typename Second>
static void compareScalars(Wave &wave, const Instruction &instruction) {
  wave.scc = relationOf<T>(wave.readScalar<T>(instruction.source(0)),
                           wave.readScalar<Second>(instruction.source(1))) &
             instruction.opcode->variant;
}

static void addBothForms(OpcodeTable &table, const std::string &name, const Opcode &opcode) {
  table.add("v_cmp_" + name, opcode);
  table.add("v_cmpx_" + name, opcode.withVariant(opcode.variant | writesExec));
}

template <typename T>
static void addVector(OpcodeTable &table, const std::string &type) {
  using Names = std::span<const char *const>;
  Names conditions = Float<T> ? Names(floatConditions) : Names(integerConditions);
  Opcode compare{compareLanes<T>, Fields | (Float<T> ? Signs : 0)};
  for (unsigned set = 0; set < conditions.size(); ++set)
    addBothForms(table, conditions[set] + ("_" + type), compare.withVariant(set));
  if constexpr (Float<T>)
    addBothForms(table, "class_" + type,
                 Opcode{classifyLanes<T>, Fields | Signs}.with(Denormals::Kept));
}

template <typename T, typename Second = T>
static void addScalar(OpcodeTable &table, const std::string &pattern) {
  for (unsigned set = Less; set <= (Greater | Equal); ++set)
    table.add(spell(pattern, floatConditions[set]), {compareScalars<T, Second>, 0, 0, set});
}

void addComparisons(OpcodeTable &table) {
  addVector<F16>(table, "f16");
  addVector<F32>(table, "f32");
  addVector<F64>(table, "f64");
  addVector<I16>(table, "i16");
  addVector<I32>(table, "i32");
  addVector<I64>(table, "i64");
  addVector<U16>(table, "u16");
  addVector<U32>(table, "u32");
  addVector<U64>(table, "u64");
  addScalar<I32>(table, "s_cmp_#_i32");
  addScalar<U32>(table, "s_cmp_#_u32");
  addScalar<U64>(table, "s_cmp_#_u64");
  addScalar<I32, I16>(table, "s_cmpk_#_i32");
  addScalar<U32, U16>(table, "s_cmpk_#_u32");
}

} // namespace tfaot::simulator::hsa
