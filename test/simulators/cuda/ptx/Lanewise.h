// Turns a formula on scalars into a step on a whole warp.

#pragma once

#include "test/simulators/cuda/ptx/Warp.h"

#include <bit>
#include <cmath>
#include <type_traits>
#include <utility>

namespace tfaot::simulator::ptx {

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 2, uint16_t,
                                  std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

template <typename T>
T fromLane(uint64_t lane) {
  if constexpr (std::is_same_v<T, bool>)
    return lane & 1;
  else if constexpr (std::is_integral_v<T>)
    return static_cast<T>(lane);
  else
    return std::bit_cast<T>(static_cast<BitsOf<T>>(lane));
}

/// Integers are extended, as `ld` and `cvt` must for a register that is wider than their type.
template <typename T>
uint64_t toLane(T value) {
  constexpr uint32_t canonicalNaN = 0x7fffffff;
  if constexpr (std::is_integral_v<T>)
    return static_cast<uint64_t>(value);
  else if constexpr (std::is_same_v<T, float>)
    return std::isnan(value) ? canonicalNaN : std::bit_cast<uint32_t>(value);
  else
    return std::bit_cast<BitsOf<T>>(value);
}

/// `Formula` is a lambda without captures. It runs in inactive lanes too, since that lets the loop
/// be vectorized, so it must be defined for all operands.
template <typename Formula, typename = decltype(&Formula::operator())>
struct Lanewise;

template <typename Formula, typename Result, typename... Operands>
struct Lanewise<Formula, Result (Formula::*)(Operands...) const> {
  static constexpr size_t arity = sizeof...(Operands);

  static void run(Warp &warp, const Step &step, Mask mask) {
    [&]<size_t... I>(std::index_sequence<I...>) {
      std::array<const Lanes *, arity> operands = {&warp[step.rows[I + 1]]...};
      Lanes result;
#pragma clang loop unroll(disable)
      for (unsigned lane = 0; lane < warpSize; ++lane)
        result[lane] = toLane(Formula()(fromLane<Operands>((*operands[I])[lane])...));
      warp.set(step.rows[0], result, mask);
    }(std::make_index_sequence<arity>());
  }
};

} // namespace tfaot::simulator::ptx
