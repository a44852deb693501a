#include "compiler/package/OutputFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tfaot {

Error cannotWrite(StringRef path, const Twine &reason) {
  return createStringError("cannot write '" + path + "': " + reason +
                           "; choose another path with -o");
}

OutputFiles::~OutputFiles() {
  for (const Staged &file : files) {
    std::ignore = sys::fs::remove(file.temporary);
    sys::DontRemoveFileOnSignal(file.temporary);
  }
}

Expected<std::string> OutputFiles::stage(StringRef path, StringRef bytes, bool isExecutable) {
  // Renaming over a device or a pipe would destroy it.
  if (sys::fs::exists(path) && !sys::fs::is_regular_file(path))
    return cannotWrite(path, "it is not a regular file");
  if (any_of(files, [&](const Staged &file) { return file.path == path; }))
    return cannotWrite(path, "the library and a file that comes with it would have that name");

  // Not createUniqueFile, which would also replace a % in the folder's name.
  SmallString<128> temporary(sys::path::parent_path(path));
  sys::path::append(temporary, ".tfaot-" + utohexstr(sys::Process::GetRandomNumber()));
  unsigned mode = isExecutable ? sys::fs::all_all : sys::fs::all_read | sys::fs::all_write;
  int descriptor = -1;
  if (std::error_code code = sys::fs::openFileForWrite(temporary, descriptor, sys::fs::CD_CreateNew,
                                                       sys::fs::OF_None, mode))
    return cannotWrite(path, code.message());
  sys::RemoveFileOnSignal(temporary);
  files.push_back({path.str(), std::string(temporary)});

  raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << bytes;
  stream.close();
  std::error_code code = stream.error();
  stream.clear_error();
  if (code)
    return cannotWrite(path, code.message());
  return files.back().temporary;
}

Error OutputFiles::stageLink(StringRef path, StringRef target) {
  Expected<std::string> temporary = stage(path, "");
  if (!temporary)
    return temporary.takeError();
  std::error_code code = sys::fs::remove(*temporary);
  if (!code)
    code = sys::fs::create_link(target, *temporary);
  return code ? cannotWrite(path, code.message()) : Error::success();
}

Error OutputFiles::commit() {
  for (const Staged &file : files)
    if (std::error_code code = sys::fs::rename(file.temporary, file.path))
      return cannotWrite(file.path, code.message());
  return Error::success();
}

} // namespace tfaot
