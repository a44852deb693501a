// The formats of files, and how a name tells them.

#pragma once

#include <cstdint>

namespace tfaot::runtime {

/// Unknown is read by its content, and written as .npy.
enum class FileFormat : uint8_t { Unknown, Npy, Npz, Json, Csv, Tsv, Text, Raw, Png, Jpeg, Wav };

struct FileName {
  /// Whether it can hold several tensors, by their names.
  bool isBundle() const { return format == FileFormat::Npz || format == FileFormat::Json; }

  const char *path = nullptr;
  FileFormat format = FileFormat::Unknown;
};

/// Goes by a prefix, as in csv:/dev/stdin, or else by the ending.
FileName parseFileName(const char *argument);

/// What follows the folder.
const char *baseNameOf(const char *path);

/// Whether the format is one that is written, or the ending names none at all.
bool canBeWritten(const FileName &name);

} // namespace tfaot::runtime
