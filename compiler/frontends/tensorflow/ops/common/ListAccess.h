// Reading and writing the elements of a list, for TensorArrays and TensorLists alike.

#pragma once

#include "compiler/lowering/TensorList.h"

namespace tfaot {

/// The second leaves a list that repeats one tensor without storage.
TensorList listInput(const Node &node, size_t number = 0);
const TensorList &listInputAsItIs(const Node &node, size_t number = 0);

/// A list of `size` elements, none of them written. `shape` has -1 for a dynamic dimension.
TensorList makeList(const Node &node, const Index &size, DType dtype, std::optional<Shape> shape);

/// Gives a list that has never been written its storage, from what the reading node knows of the
/// elements' shape.
TensorList readable(const Node &node, TensorList list, DType dtype, std::optional<Shape> shape);

/// The same list, cut short or continued with elements that are not written.
TensorList resized(TensorList list, const Index &size);

/// What the gradient of a loop starts from, and how it accumulates.
TensorList zeroed(TensorList list);
TensorList sumOfLists(const Node &node, TensorList a, const TensorList &b);

Tensor getElement(const Node &node, const TensorList &list, const Index &position);
TensorList setElement(const Node &node, TensorList list, const Index &position,
                      const Tensor &value);

/// Stacks the elements at `positions`, or all of them if it does not exist.
Tensor gatherElements(const Node &node, const TensorList &list, const Tensor &positions);
/// Writes each row of `values` at its one of `positions`, or in order if that does not exist.
TensorList scatterElements(const Node &node, TensorList list, const Tensor &positions,
                           const Tensor &values);

/// All elements joined along their first axis, and the length of each.
Results concatElements(const Node &node, const TensorList &list);
/// The reverse of `concatElements`.
TensorList splitIntoElements(const Node &node, TensorList list, const Tensor &values,
                             const Tensor &lengths);

} // namespace tfaot
