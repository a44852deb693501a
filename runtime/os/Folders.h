// What a folder holds.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime::os {

struct FolderEntry {
  Text<256> name;
  uint64_t bytes = 0;
  /// In the system's own unit. Later is greater.
  int64_t modified = 0;
};

/// The regular files, in no order. A folder that cannot be read has none.
Array<FolderEntry> listFiles(const char *folder);

} // namespace tfaot::runtime::os
