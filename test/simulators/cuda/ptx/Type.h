// PTX's fundamental types, and the C++ types that stand for them.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace tfaot::simulator::ptx {

struct Type {
  enum Kind : char { Bits = 'b', Unsigned = 'u', Signed = 's', Float = 'f', Predicate = 'p' };

  Kind kind;
  unsigned bits;

  unsigned bytes() const { return bits / 8; }
  bool operator==(const Type &) const = default;

  /// `name` is spelled with its dot.
  static std::optional<Type> named(std::string_view name) {
    if (name == ".pred")
      return Type{Predicate, 1};
    if (name.size() < 3 || name[0] != '.' || name == ".f8")
      return std::nullopt;
    for (Kind kind : {Bits, Unsigned, Signed, Float}) {
      unsigned bits = 8;
      for (std::string_view width : {"8", "16", "32", "64"}) {
        if (name[1] == kind && name.substr(2) == width)
          return Type{kind, bits};
        bits *= 2;
      }
    }
    return std::nullopt;
  }
};

constexpr Type f16 = {Type::Float, 16}, f32 = {Type::Float, 32}, f64 = {Type::Float, 64};

/// Calls `visit` with a value of the integer type that is as wide as `type`, and signed if it is.
void withInteger(Type type, auto visit) {
  auto visitIfAsWide = [&]<typename T>(T) {
    if (type.bytes() != sizeof(T))
      return;
    if (type.kind == Type::Signed)
      visit(std::make_signed_t<T>{});
    else
      visit(T{});
  };
  visitIfAsWide(uint8_t{});
  visitIfAsWide(uint16_t{});
  visitIfAsWide(uint32_t{});
  visitIfAsWide(uint64_t{});
}

/// The same for `f32` and `f64`.
void withFloat(Type type, auto visit) {
  if (type == f32)
    visit(0.0F);
  else
    visit(0.0);
}

} // namespace tfaot::simulator::ptx
