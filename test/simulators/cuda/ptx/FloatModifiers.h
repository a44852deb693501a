// The steps that `.ftz`, `.sat` and the rounding modifiers add around a plain operation.

#pragma once

#include "test/simulators/cuda/ptx/Instruction.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

namespace tfaot::simulator::ptx {

/// Sets `to` to `from`, with a denormal replaced by the zero of its sign.
inline void emitFlush(Instruction &in, Type type, Row to, Row from) {
  withFloat(type, [&]<typename T>(T) {
    in.compute(
        [](T a) {
          return std::abs(a) < std::numeric_limits<T>::min() ? std::copysign(T(0), a) : a;
        },
        {to, from});
  });
}

/// Clamps `row` to [0, 1]. NaN becomes 0.
inline void emitSaturate(Instruction &in, Type type, Row row) {
  withFloat(type, [&]<typename T>(T) {
    in.compute([](T a) { return a > 0 ? std::min(a, T(1)) : 0; }, {row, row});
  });
}

/// The host's mode for the instruction's rounding modifier, if it has one.
inline std::optional<int> takeRounding(Instruction &in) {
  constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::optional<size_t> choice = in.takeOneOf({".rn", ".rz", ".rm", ".rp"});
  return choice ? std::optional(modes[*choice]) : std::nullopt;
}

/// Has the steps that `emit` emits round in `mode`.
void emitRounded(Instruction &in, int mode, auto emit) {
  auto setMode = [](Warp &, const Step &step, Mask) { std::fesetround(step.immediate); };
  if (mode != FE_TONEAREST)
    in.emit(setMode, {}, mode);
  emit();
  if (mode != FE_TONEAREST)
    in.emit(setMode, {}, FE_TONEAREST);
}

} // namespace tfaot::simulator::ptx
