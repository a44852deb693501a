// NumPy's .npz format, which is a zip archive of .npy files.
// The zip directory is read here: libzip and minizip need zlib and a full C library.

#pragma once

#include "runtime/main/formats/Members.h"
#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// The archive may be compressed.
bool readNpz(std::string_view bytes, const Request &request, OwnedTensor &tensor, Error &error);
bool writeNpz(Printer &file, std::span<const tfaot_tensor> tensors, Error &error);

} // namespace tfaot::runtime
