#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tfaot::simulator::hsa {

// The ISA's names for types, with which an opcode's semantics read like its description.
using U16 = uint16_t;
using U32 = uint32_t;
using U64 = uint64_t;
using I16 = int16_t;
using I32 = int32_t;
using I64 = int64_t;
using F16 = _Float16;
using F32 = float;
using F64 = double;

template <typename T>
concept Float = !std::is_integral_v<T>;

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 2, U16, std::conditional_t<sizeof(T) == 4, U32, U64>>;

template <typename T>
inline constexpr unsigned widthOf = 8 * sizeof(T);

template <typename T>
inline constexpr Bits<T> signBit = Bits<T>{1} << (widthOf<T> - 1);

template <typename T>
Bits<T> bitsOf(T value) {
  return std::bit_cast<Bits<T>>(value);
}

template <typename T>
T fromBits(U64 bits) {
  return std::bit_cast<T>(Bits<T>(bits));
}

template <Float T>
inline constexpr unsigned fractionWidth = sizeof(T) == 2 ? 10 : (sizeof(T) == 4 ? 23 : 52);

template <Float T>
inline constexpr Bits<T> exponentMask = signBit<T> - (Bits<T>{1} << fractionWidth<T>);

template <Float T>
inline constexpr Bits<T> quietBit = Bits<T>{1} << (fractionWidth<T> - 1);

/// With its bias.
template <Float T>
int exponentOf(T x) {
  return (bitsOf(x) & exponentMask<T>) >> fractionWidth<T>;
}

template <Float T>
bool isNegative(T x) {
  return bitsOf(x) & signBit<T>;
}

template <Float T>
bool isNan(T x) {
  return (bitsOf(x) & ~signBit<T>) > exponentMask<T>;
}

template <Float T>
bool isFinite(T x) {
  return (bitsOf(x) & exponentMask<T>) != exponentMask<T>;
}

template <Float T>
bool isSignaling(T x) {
  return isNan(x) && !(bitsOf(x) & quietBit<T>);
}

template <Float T>
bool isDenormal(T x) {
  return exponentOf(x) == 0 && x != 0;
}

template <Float T>
T quieted(T x) {
  return fromBits<T>(bitsOf(x) | quietBit<T>);
}

template <Float T>
T flushed(T x) {
  Bits<T> bits = bitsOf(x);
  return std::bit_cast<T>(Bits<T>(bits & exponentMask<T> ? bits : bits & signBit<T>));
}

/// What `clamp` does to a float. NaN becomes 0.
template <Float T>
T clampedToUnit(T x) {
  return x > 0 ? (x < 1 ? x : T(1)) : T(0);
}

/// The nearest `T`, rounding towards zero. NaN becomes 0.
template <typename T, typename From>
T saturated(From x) {
  using Limits = std::numeric_limits<T>;
  if (x >= From(Limits::max()))
    return Limits::max();
  if (x <= From(Limits::min()))
    return Limits::min();
  if constexpr (Float<From>)
    if (isNan(x))
      return 0;
  return T(x);
}

/// `width` bits from bit `offset`, widened as `T`'s signedness says.
template <typename T>
T bitField(T value, unsigned offset, unsigned width) {
  if (width == 0)
    return 0;
  if (offset + width >= widthOf<T>)
    return value >> offset;
  return T(bitsOf(value) << (widthOf<T> - offset - width)) >> (widthOf<T> - width);
}

// The searches for a bit give -1 when there is none.
template <typename T>
U32 firstOneFromTop(T x) {
  return x ? std::countl_zero(x) : -1;
}

template <typename T>
U32 firstOneFromBottom(T x) {
  return x ? std::countr_zero(x) : -1;
}

inline U32 firstChangeFromTop(I32 x) { return firstOneFromTop<U32>(x < 0 ? ~x : x); }

} // namespace tfaot::simulator::hsa
