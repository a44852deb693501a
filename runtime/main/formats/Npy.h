// NumPy's .npy format.
// The reader is our own: NumPy has no C library for the format.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Printer.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime {

constexpr std::string_view npyMagic = "\x93NUMPY";

/// Reads any version, byte order and element order. If `rest` is not null, the file goes on there
/// after `bytes`, so that a large tensor is in memory only once. `path` is for messages.
bool readNpy(std::string_view bytes, const os::File *rest, const char *path, OwnedTensor &tensor,
             Error &error);

/// The tensor's own bytes must follow.
void writeNpyHeader(Printer &file, const tfaot_tensor &tensor);

} // namespace tfaot::runtime
