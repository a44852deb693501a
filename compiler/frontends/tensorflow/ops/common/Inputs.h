// Reading the inputs and attributes that many ops have, with their checks.

#pragma once

#include "compiler/algorithms/Axes.h"
#include "compiler/lowering/Node.h"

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

/// `Node::indices`, none of which may be negative or enormous.
Shape sizesInput(const Node &node, size_t number);

/// An input of shape [count,2].
llvm::SmallVector<Margin, 4> marginsInput(const Node &node, size_t number, int64_t count);

/// For each of `rank` axes, whether the input lists it.
llvm::SmallVector<bool> axisSetInput(const Node &node, size_t number, int64_t rank);

/// An attribute that names the type of sizes or positions.
DType integerTypeAttr(const Node &node, llvm::StringRef name, std::optional<DType> fallback = {});

/// `size`, or `rest` where that is -1.
Index sizeOrRest(const Node &node, const Index &size, const Index &rest);

/// An input that holds the length of each of `batch` sequences, none of which may exceed `steps`.
const Tensor &lengthsInput(const Node &node, size_t number, const Index &steps, const Index &batch);

/// The finite min and max of the node's type `T`, from which many reductions start. `computed` is
/// that type, or float32 for a half.
Expr lowestFinite(const Node &node, DType computed);
Expr highestFinite(const Node &node, DType computed);

} // namespace tfaot
