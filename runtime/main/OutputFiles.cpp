#include "runtime/main/OutputFiles.h"

namespace tfaot::runtime {

OutputFiles::~OutputFiles() {
  for (const StagedFile &file : files)
    if (!file.temporary.empty())
      os::removeFile(file.temporary.data());
}

bool OutputFiles::stage(const char *path, FileContents contents) {
  if (os::isStream(path))
    return streams.push({path, std::move(contents)}) || error.outOfMemory();
  if (!files.reserve(files.size() + 1))
    return error.outOfMemory();
  StagedFile staged{path};
  os::resolvePath(path, staged.destination);
  os::File file = os::File::createBeside(staged.destination.data(), staged.temporary);
  return (file.isOpen() && files.push(staged) && contents.writeTo(file) && file.close()) ||
         cannotWrite(path);
}

bool OutputFiles::writeStreams() {
  for (const Stream &stream : streams) {
    os::File file = os::File::openStream(stream.path);
    if (!file.isOpen() || !stream.contents.writeTo(file) || !file.close())
      return cannotWrite(stream.path);
  }
  return true;
}

bool OutputFiles::commit() {
  for (StagedFile &file : files) {
    if (!os::renameFile(file.temporary.data(), file.destination.data()))
      return cannotWrite(file.path);
    file.temporary.clear();
  }
  return true;
}

bool OutputFiles::cannotWrite(const char *path) {
  return error.fail("cannot write '%s': %s", path, os::fileError().data());
}

} // namespace tfaot::runtime
