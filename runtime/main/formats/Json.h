// Tensors as nested lists, in JSON files and on the command line.

#pragma once

#include "runtime/main/formats/Members.h"
#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// Takes a number, nested lists, or an object that has those under the names of inputs.
bool readJson(std::string_view bytes, const Request &request, OwnedTensor &tensor, Error &error);
/// Writes an object, with a member for each tensor.
void writeJson(Printer &file, std::span<const tfaot_tensor> tensors);

/// Whether `text` is like 0.5, true, 1,2,3 or [[1,2],[3,4]].
bool isLiteral(std::string_view text);
/// A single value fills an input whose shape is static.
bool readLiteral(std::string_view text, const tfaot_tensor &input, OwnedTensor &tensor,
                 Error &error);

} // namespace tfaot::runtime
