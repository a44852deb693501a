// Writes several outputs so that either all of them appear or none does.

#pragma once

#include "runtime/main/formats/Printer.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime {

struct FileContents {
  bool writeTo(const os::File &file) const {
    return file.write(head.getText().data(), head.getText().size()) &&
           file.write(tail.data(), tail.size());
  }

  Printer head;
  /// A tensor's own bytes, which need no copy. They must last until the commit.
  std::string_view tail;
};

/// Tries whether a file of that many bytes could be put at `path`, and leaves no trace.
bool checkWritable(const char *path, size_t bytes, Error &error);

/// For the file systems on which a staged file has a name.
void removeTemporariesOnInterrupt();

class OutputFiles {
public:
  explicit OutputFiles(Error &error) : error(error) {}

  /// Writes the file, but leaves what is at `path`.
  bool stage(const char *path, FileContents contents);
  /// Writes to pipes and devices, which cannot be staged.
  bool writeStreams();
  /// Gives the files their names.
  bool commit();

private:
  struct Stream {
    const char *path;
    FileContents contents;
  };

  struct Staged : HeapObject {
    Staged(const char *path, const os::Path &destination) : path(path), file(destination.data()) {}

    const char *path;
    os::StagedFile file;
  };

  Error &error;
  Array<Stream> streams;
  Array<std::unique_ptr<Staged>> files;
};

} // namespace tfaot::runtime
