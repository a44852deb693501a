// The formats of files, and how a name tells them.

#pragma once

#include <cstdint>

namespace tfaot::runtime {

/// Text is read as a table and Bin as raw bytes, but both are written as Unknown is, as .npy.
enum class FileFormat : uint8_t {
  Unknown,
  Npy,
  Npz,
  Json,
  Csv,
  Tsv,
  Text,
  Raw,
  Bin,
  Png,
  Jpeg,
  Wav
};

struct FileName {
  /// Whether it can hold several tensors, by their names.
  bool isBundle() const { return format == FileFormat::Npz || format == FileFormat::Json; }

  const char *path = nullptr;
  FileFormat format = FileFormat::Unknown;
};

/// Goes by a prefix, as in csv:/dev/stdin, or else by the ending.
FileName parseFileName(const char *argument);

} // namespace tfaot::runtime
