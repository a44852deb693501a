#include "runtime/os/Folders.h"

#include "runtime/os/windows/Wide.h"

namespace tfaot::runtime::os {

Array<FolderEntry> listFiles(const char *folder) {
  Array<FolderEntry> files;
  Path pattern;
  pattern.assign(R"(%s\*)", folder);
  WIN32_FIND_DATAW found;
  HANDLE search = FindFirstFileW(WideText(pattern.data()).characters, &found);
  if (search == INVALID_HANDLE_VALUE)
    return files;
  for (bool hasNext = true; hasNext; hasNext = FindNextFileW(search, &found)) {
    if (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
      continue;
    const FILETIME &time = found.ftLastWriteTime;
    FolderEntry file{.bytes = uint64_t{found.nFileSizeHigh} << 32 | found.nFileSizeLow,
                     .modified = int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime};
    WideText name;
    std::ranges::copy(found.cFileName, name.characters);
    file.name.assign("%s", name.narrow().data());
    if (!files.push(file))
      break;
  }
  FindClose(search);
  return files;
}

} // namespace tfaot::runtime::os
