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
  /// Creates a file that can later be renamed to `path`. It takes the permissions of what is at
  /// `path`, and fails if those forbid writing. Where the system can, the file vanishes with the
  /// process until `keep` is called. `temporaryPath` gets its name, once it has one.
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
  /// Follows `createBeside`, with the same arguments.
  [[nodiscard]] bool keep(const char *path, Path &temporaryPath) const;
  /// Some file systems report a failed write only here.
  bool close();

private:
  explicit File(intptr_t descriptor) : descriptor(descriptor) {}

  intptr_t descriptor;
};

/// Whether `path` is written where it is, as a pipe or a device is, rather than replaced.
bool isStream(const char *path);
bool isStandardOutput(const char *path);
/// Does not open it, since the reader of a pipe would notice.
[[nodiscard]] bool canWriteStream(const char *path);
bool isFolder(const char *path);
/// Follows symbolic links as far as they lead, so that two names of one file compare equal.
void resolvePath(const char *path, Path &resolved);
[[nodiscard]] bool renameFile(const char *from, const char *to);
void removeFile(const char *path);
/// Makes a folder and those above it, for the user alone. Returns whether files can be made in it.
[[nodiscard]] bool createFolders(const char *path);

/// If it is set, it hears of each temporary name that the system would not clean up.
inline constinit void (*temporaryWatcher)(const char *path) = nullptr;

/// A file that takes the place of another only once it is whole.
class StagedFile {
public:
  explicit StagedFile(const char *path) : file(File::createBeside(path, temporary)) {
    destination.assign("%s", path);
  }
  StagedFile(const StagedFile &) = delete;
  ~StagedFile() {
    file.close();
    if (!temporary.empty())
      removeFile(temporary.data());
  }

  const File &get() const { return file; }
  /// From here to the commit, a process that is killed leaves the file behind.
  [[nodiscard]] bool close() {
    return !file.isOpen() || (file.keep(destination.data(), temporary) && file.close());
  }
  [[nodiscard]] bool commit() {
    if (!close() || !renameFile(temporary.data(), destination.data()))
      return false;
    temporary.clear();
    return true;
  }

private:
  Path destination, temporary;
  File file;
};

/// Replaces `path` with what `write` puts in a file, or leaves it as it was.
template <typename Write>
bool replaceFile(const char *path, Write write) {
  StagedFile staged(path);
  return staged.get().isOpen() && write(staged.get()) && staged.commit();
}

/// Makes a write to a closed pipe, or past the limit on file size, fail instead of ending the
/// process.
void reportWriteFailures();

Cause fileError();

} // namespace tfaot::runtime::os
