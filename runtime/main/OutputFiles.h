// Writes several outputs so that either all of them appear or none does.

#pragma once

#include "runtime/main/Npy.h"

namespace tfaot::runtime {

class OutputFiles {
public:
  explicit OutputFiles(Error &error) : error(error) {}
  OutputFiles(const OutputFiles &) = delete;
  /// Removes what was not committed.
  ~OutputFiles();

  /// Writes the tensor under a temporary name. It must last until the commit.
  bool stage(const char *path, const tfaot_tensor &tensor);
  /// Writes to pipes and devices, which cannot be staged, and then gives the files their names.
  bool commit();

private:
  struct Stream {
    const char *path;
    tfaot_tensor tensor;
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
