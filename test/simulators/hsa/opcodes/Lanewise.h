#pragma once

#include "test/simulators/hsa/isa/Wave.h"

#include <tuple>
#include <utility>

namespace tfaot::simulator::hsa {

/// The operand types of a formula, which is a lambda without captures.
template <typename Formula>
struct Signature : Signature<decltype(+Formula{})> {};

template <typename R, typename... Sources>
struct Signature<R (*)(Sources...)> {
  using Result = R;
  static constexpr bool readsFloats = (Float<Sources> || ...);

  /// The formula's value in every lane.
  template <typename Formula>
  static Lanes<R> evaluate(const Wave &wave, const Instruction &instruction) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return apply<Formula>(wave.size, wave.read<Sources>(instruction, I)...);
    }(std::index_sequence_for<Sources...>{});
  }

private:
  template <typename Formula>
  static Lanes<R> apply(unsigned size, const Lanes<Sources> &...sources) {
    Lanes<R> results;
    for (unsigned lane = 0; lane < size; ++lane)
      results[lane] = Formula{}(sources[lane]...);
    return results;
  }
};

template <typename Formula>
auto evaluate(const Wave &wave, const Instruction &instruction, Formula) {
  return Signature<Formula>::template evaluate<Formula>(wave, instruction);
}

/// The opcode that computes `Formula` in each lane. Its types say how operands are read.
template <typename Formula>
Opcode lanewise(Formula) {
  using Types = Signature<Formula>;
  return {[](Wave &wave, const Instruction &instruction) {
            auto results = evaluate(wave, instruction, Formula{});
            wave.write(instruction, results);
          },
          Fields | (Types::readsFloats ? Signs : 0) | (Float<typename Types::Result> ? Clamp : 0)};
}

/// A bit for each active lane that passes `test`.
template <typename Test>
U64 maskWhere(const Wave &wave, Test test) {
  U64 mask = 0;
  wave.forEachActive([&](unsigned lane) { mask |= U64(bool(test(lane))) << lane; });
  return mask;
}

/// `text` with `suffix` in place of each `#`.
inline std::string spell(std::string text, const std::string &suffix) {
  for (size_t at; (at = text.find('#')) != std::string::npos;)
    text.replace(at, 1, suffix);
  return text;
}

} // namespace tfaot::simulator::hsa
