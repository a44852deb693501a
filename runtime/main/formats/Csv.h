// Tables of numbers, as spreadsheets and NumPy's savetxt write them.

#pragma once

#include "runtime/main/OwnedTensor.h"
#include "runtime/main/Printer.h"
#include "runtime/main/formats/Labels.h"

namespace tfaot::runtime {

bool readCsv(std::string_view bytes, const tfaot_tensor &input, OwnedTensor &tensor, Error &error);

/// The size of the last axis, passing over any of size 1 after the first two.
size_t rowLength(const tfaot_tensor &tensor);
/// A vector is a column, unless there are labels. They make a header, and are `rowLength` many.
void writeCsv(Printer &file, const tfaot_tensor &tensor, const Labels &labels, char separator);

} // namespace tfaot::runtime
