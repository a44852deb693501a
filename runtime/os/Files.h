// Files and streams. After a call fails, `fileError` says why.

#pragma once

#include "runtime/support/Text.h"

#include <cstdint>
#include <optional>
#include <utility>

namespace tfaot::runtime::os {

/// Holds the longest path that the system takes, with a suffix.
using Path = Text<4096 + 64>;

/// Why a call of the system failed.
using Cause = Text<512>;

class File {
public:
  static File openToRead(const char *path);
  /// Opens a pipe or a device.
  static File openStream(const char *path);
  /// Creates a file that can later be renamed to `path`, and names it in `temporaryPath`. It takes
  /// the permissions of what is at `path`, and fails if those forbid writing.
  static File createBeside(const char *path, Path &temporaryPath);
  static File standardOutput();
  static File standardError();

  File(File &&other) noexcept : descriptor(std::exchange(other.descriptor, -1)) {}
  ~File() { close(); }

  bool isOpen() const { return descriptor != -1; }
  /// Returns the bytes read, which are fewer than asked only at the file's end.
  std::optional<size_t> read(void *to, size_t bytes) const;
  [[nodiscard]] bool write(const void *from, size_t bytes) const;
  /// Waits until what was written is on the disk.
  [[nodiscard]] bool synchronize() const;
  /// Some file systems report a failed write only here.
  bool close();

private:
  explicit File(intptr_t descriptor) : descriptor(descriptor) {}

  intptr_t descriptor;
};

/// Whether `path` is written where it is, as a pipe or a device is, rather than replaced.
bool isStream(const char *path);
bool isStandardOutput(const char *path);
/// Follows symbolic links as far as they lead, so that two names of one file compare equal.
void resolvePath(const char *path, Path &resolved);
[[nodiscard]] bool renameFile(const char *from, const char *to);
void removeFile(const char *path);
/// Makes a folder and those above it, for the user alone. Returns whether files can be made in it.
[[nodiscard]] bool createFolders(const char *path);

/// Replaces `path` with what `write` puts in a file, or leaves it as it was.
template <typename Write>
bool replaceFile(const char *path, Write write) {
  Path temporary;
  File file = File::createBeside(path, temporary);
  if (!file.isOpen())
    return false;
  if (write(file) && file.close() && renameFile(temporary.data(), path))
    return true;
  removeFile(temporary.data());
  return false;
}

/// Makes a write to a closed pipe, or past the limit on file size, fail instead of ending the
/// process.
void reportWriteFailures();

Cause fileError();

} // namespace tfaot::runtime::os
