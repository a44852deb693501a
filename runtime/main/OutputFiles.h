// Writes several outputs so that either all of them appear or none does.

#pragma once

#include "runtime/main/Printer.h"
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

class OutputFiles {
public:
  explicit OutputFiles(Error &error) : error(error) {}
  OutputFiles(const OutputFiles &) = delete;
  /// Removes what was not committed.
  ~OutputFiles();

  /// Writes the file under a temporary name.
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

  struct StagedFile {
    const char *path;
    os::Path destination;
    /// Empty once it has been renamed.
    os::Path temporary;
  };

  bool cannotWrite(const char *path);

  Error &error;
  Array<Stream> streams;
  Array<StagedFile> files;
};

} // namespace tfaot::runtime
