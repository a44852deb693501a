// Describes tensors to people and to programs.

#pragma once

#include "runtime/main/formats/Printer.h"
#include "runtime/support/Numbers.h"

namespace tfaot::runtime {

/// Prints the name, the type and the shape, and leaves the line open.
void printDescription(Printer &printer, const tfaot_tensor &tensor);
/// Prints nothing unless it is quantized.
void printQuantization(Printer &printer, const tfaot_quantization &quantization);
/// Prints the first elements and statistics.
void printSummary(Printer &printer, const tfaot_tensor &tensor);

/// Writes it exactly, or null if it is not finite.
void writeNumber(JsonWriter &json, const Numbers &numbers, size_t index);
/// Writes the members name, type and shape.
void writeDescription(JsonWriter &json, const tfaot_tensor &tensor);
/// Writes the member quantization, if it is quantized.
void writeQuantization(JsonWriter &json, const tfaot_quantization &quantization);
/// Writes the first elements and statistics.
void writeSummary(JsonWriter &json, const tfaot_tensor &tensor);

} // namespace tfaot::runtime
