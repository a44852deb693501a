// TensorFlow's random numbers: Philox 4x32-10 (Salmon and others, 2011). Any block of a stream is a
// formula of its position, so a tensor of them is a `map`.

#pragma once

#include "compiler/lowering/Node.h"

#include <array>

namespace tfaot {

/// TensorFlow's numbers for algorithms. On a CPU, its own choice is Philox.
constexpr int kPhiloxAlgorithm = 1, kAnyAlgorithm = 3;

/// Set on a node of float32 whose next run starts at the next block, as TensorFlow Lite's do.
constexpr llvm::StringLiteral kSkipsNoBlocksAttr = "skips_no_blocks";

/// Four uint32.
using RandomBlock = std::array<Expr, 4>;

/// A stream of blocks.
struct Philox {
  /// A stateful op advances its stream by this many blocks for each result.
  static constexpr int kBlocksPerResult = 256;

  RandomBlock block(const Expr &position) const;
  /// `count` consecutive words, where 1, 2 or 4 of them make a draw.
  Exprs words(const Index &draw, int count) const;
  Philox skipped(const Expr &blocks) const;

  /// Three uint64: the low and the high half of the counter, and the key.
  Tensor state;
};

/// Where a node gets its stream, of which it reserves `blocks`, a uint64.
using Seeding = Philox (*)(const Node &, const Expr &blocks);
/// From the attributes `seed` and `seed2`, or if both are 0 from the node's name and the session's
/// seed. It advances each time that the node runs.
Philox seededByAttributes(const Node &node, const Expr &blocks);
/// From an input of two integers.
Philox scrambledSeed(const Node &node, size_t number);
/// From inputs 1 to 3: a key, a counter and an algorithm.
Philox seededByKey(const Node &node, const Expr &blocks);
/// From the variable of a `tf.random.Generator` and an algorithm, inputs 0 and 1. The variable
/// advances.
Philox seededByVariable(const Node &node, const Expr &blocks);

Expr joinWords(const Expr &low, const Expr &high);
/// A float from 0 up to 1, of two words for float64 and otherwise of one. A half has its own,
/// coarser steps.
Expr unitFloat(llvm::ArrayRef<Expr> words, DType dtype);

} // namespace tfaot
