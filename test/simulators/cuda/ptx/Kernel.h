// A kernel as it is executed: a flat list of steps on rows of lanes.

#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tfaot::simulator::ptx {

constexpr unsigned warpSize = 32;

/// One bit for each lane of a warp.
using Mask = uint32_t;
/// A value for each lane. What lies above the width of its type is arbitrary.
using Lanes = std::array<uint64_t, warpSize>;

/// Every operand is a row of a warp's file, be it a register, a literal or a variable's address.
using Row = uint32_t;
/// The rows that every kernel has. Special registers take three each, for x, y and z.
constexpr Row threadIdRow = 0, blockSizeRow = 3, blockIdRow = 6, gridSizeRow = 9, carryRow = 12;
/// As a guard, it means that there is none.
constexpr Row sinkRow = 13;
/// These pass values between the steps of one instruction. `fma.ftz.f32x2` needs the most.
constexpr Row firstScratchRow = 14, fixedRowCount = firstScratchRow + 11;

/// PTX's state spaces. A parameter of a call is in `Local`, and `.const` is in `Global`.
enum class Space { Generic, Global, Shared, Local, Parameter };

class Warp;

/// An instruction is one step, or a few where a modifier adds work before or after.
struct Step {
  using Handler = void (*)(Warp &, const Step &, Mask);
  using Rows = std::array<Row, 5>;

  Handler run;
  /// The result, then the operands; or an address, then what moves to or from it.
  Rows rows;
  Row guard;
  bool guardIsNegated;
  /// An address's offset, a label, or whatever else the handler asks for.
  int64_t immediate;
  /// The instruction that it came from.
  std::string_view text;
};

using Extents = std::array<uint32_t, 3>;

inline uint64_t volume(Extents extents) { return uint64_t{extents[0]} * extents[1] * extents[2]; }

struct Kernel {
  struct Parameter {
    uint64_t offset, size;
  };

  std::string name;
  std::vector<Parameter> parameters;
  uint64_t parameterBytes = 0, sharedBytes = 0, localBytes = 0;
  /// From `.reqntid` and `.maxntid`; zero without them.
  Extents requiredBlock = {}, maxBlock = {};

  std::vector<Step> steps;
  std::vector<uint32_t> stepOfLabel;
  Row rowCount = fixedRowCount;
  std::map<uint64_t, Row> rowOfConstant;

  Row constant(uint64_t value) {
    auto [entry, isNew] = rowOfConstant.try_emplace(value, rowCount);
    rowCount += isNew;
    return entry->second;
  }
};

} // namespace tfaot::simulator::ptx
