// Finds an input's shape for numbers whose file cannot tell all of it.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

/// Whether one flat list may be cut into several items of a dynamic batch. In a table, a row of
/// twice the right length is more likely a mistake.
enum class FlatList : uint8_t { IsOneItem, MayBeBatch };

/// Whether `shape` is the input's, with any size for a dynamic dimension.
bool allowsShape(const tfaot_tensor &input, Shape shape);

/// Gives `tensor` the shape of `input`, with no dynamic dimension. Each of the `found` dimensions
/// stands for one or more neighbours among the input's, so the numbers keep their order. A complex
/// element is two numbers.
bool fitShape(Shape found, const tfaot_tensor &input, FlatList flatList, OwnedTensor &tensor,
              Error &error);

} // namespace tfaot::runtime
