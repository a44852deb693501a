// The checks of types, ranks and sizes that many ops make of their inputs.

#pragma once

#include "compiler/lowering/Node.h"

#include "llvm/Support/FormatVariadic.h"

namespace tfaot {

/// The element types that an op accepts.
enum class Takes : uint8_t { Anything, Numbers, Floats, Integers, Bools };

const Tensor &typedInput(const Node &node, size_t number, Takes takes);
const Tensor &typedInput(const Node &node, size_t number, Takes takes, int64_t rank);
const Tensor &inputOfRankAtLeast(const Node &node, size_t number, int64_t rank,
                                 Takes takes = Takes::Anything);
/// An input with one element, as a tensor of rank 0. Unlike `Node::scalar` it stays on the device.
Tensor scalarInput(const Node &node, size_t number);

/// `Node::indices`, of which there must be `count`.
Shape countedIndices(const Node &node, size_t number, int64_t count);
/// Sizes that are fed may be anything, and a product of them that wrapped would pass other checks.
void requireAddressable(const Node &node, Indices factors);
/// `Node::indices`, none of which may be negative or enormous.
Shape sizesInput(const Node &node, size_t number);

/// What is added to both ends of one axis, or taken from them.
struct Margin {
  Index before, after;
};
/// An input of shape [count,2].
llvm::SmallVector<Margin, 4> marginsInput(const Node &node, size_t number, int64_t count);

/// For each of `rank` axes, whether the input lists it.
llvm::SmallVector<bool> axisSetInput(const Node &node, size_t number, int64_t rank);

/// An attribute that names the type of sizes or positions.
DType integerTypeAttr(const Node &node, llvm::StringRef name, DType fallback);

/// `Node::unify` for whole shapes.
Shape unifyShapes(const Node &node, Indices a, Indices b, const llvm::Twine &what);

} // namespace tfaot
