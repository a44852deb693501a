// Tables of numbers, as spreadsheets and NumPy's savetxt write them.
// The reader is our own: libcsv only splits fields, and detects no separator or header.

#pragma once

#include "runtime/main/formats/Labels.h"
#include "runtime/main/formats/Members.h"
#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// Where the user has not said, a table that could be read either way is refused.
enum class HeaderRow : uint8_t { Unknown, Present, Absent };
enum class EmptyRows : uint8_t { Unknown, Skip, NotANumber };

struct TableOptions {
  HeaderRow header = HeaderRow::Unknown;
  EmptyRows emptyRows = EmptyRows::Unknown;
};

bool readCsv(std::string_view bytes, const Request &request, TableOptions options,
             OwnedTensor &tensor, Error &error);

/// The size of the last axis, passing over any of size 1 after the first two.
size_t rowLength(const tfaot_tensor &tensor);
/// A vector is a column, unless there are labels. They make a header, and are `rowLength` many.
void writeCsv(Printer &file, const tfaot_tensor &tensor, const Labels &labels, char separator);

} // namespace tfaot::runtime
