#include "runtime/os/Folders.h"

#include "runtime/os/linux/FileStatus.h"

#include <dirent.h>

namespace tfaot::runtime::os {

Array<FolderEntry> listFiles(const char *folder) {
  Array<FolderEntry> files;
  int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0)
    return files;
  alignas(dirent64) char records[4096];
  for (long bytes = 0; (bytes = syscall(SYS_getdents64, descriptor, records, sizeof records)) > 0;)
    for (const char *next = records; next < records + bytes;) {
      const auto *record = reinterpret_cast<const dirent64 *>(next);
      next += record->d_reclen;
      std::optional<struct stat64> status = statusOf(record->d_name, descriptor);
      if (!status || !S_ISREG(status->st_mode))
        continue;
      FolderEntry file{.bytes = static_cast<uint64_t>(status->st_size),
                       .modified = status->st_mtime};
      file.name.assign("%s", record->d_name);
      if (!files.push(file))
        break;
    }
  close(descriptor);
  return files;
}

} // namespace tfaot::runtime::os
