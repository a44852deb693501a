// Describes tensors to people and to programs.

#pragma once

#include "runtime/main/formats/Printer.h"
#include "runtime/support/Numbers.h"

namespace tfaot::runtime {

/// Prints the type and shape, the first elements and statistics.
void printSummary(Printer &printer, const tfaot_tensor &tensor);

/// Writes it exactly, or null if it is not finite.
void writeNumber(JsonWriter &json, const Numbers &numbers, size_t index);
/// Writes the members name, type and shape.
void writeDescription(JsonWriter &json, const tfaot_tensor &tensor);
/// Writes those, the first elements and statistics.
void writeSummary(JsonWriter &json, const tfaot_tensor &tensor);

} // namespace tfaot::runtime
