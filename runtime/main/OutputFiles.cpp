#include "runtime/main/OutputFiles.h"

#include "runtime/os/Crashes.h"

#include <atomic>

namespace tfaot::runtime {
namespace {

/// A list that only grows, so that a signal's handler can read it at any time.
struct TemporaryName : HeapObject {
  os::Path path;
  const TemporaryName *next = nullptr;
};

constinit std::atomic<const TemporaryName *> temporaryNames = nullptr;

bool cannotWrite(const char *path, Error &error) {
  return error.fail("cannot write '%s': %s", path, os::fileError().data());
}

os::Path destinationOf(const char *path) {
  os::Path destination;
  os::resolvePath(path, destination);
  return destination;
}

} // namespace

bool checkWritable(const char *path, size_t bytes, Error &error) {
  if (os::isStream(path))
    return os::canWriteStream(path) || cannotWrite(path, error);
  Array<char> zeros;
  if (!zeros.resize(std::min<size_t>(bytes, 1 << 20)))
    return error.outOfMemory();
  std::ranges::fill(zeros, 0);
  os::StagedFile trial(destinationOf(path).data());
  bool isWritten = trial.get().isOpen();
  for (size_t done = 0; isWritten && done < bytes; done += zeros.size())
    isWritten = trial.get().write(zeros.data(), std::min(zeros.size(), bytes - done));
  return (isWritten && trial.close()) || cannotWrite(path, error);
}

void removeTemporariesOnInterrupt() {
  os::temporaryWatcher = [](const char *path) {
    if (auto *name = new TemporaryName) {
      name->path.assign("%s", path);
      name->next = temporaryNames;
      temporaryNames = name;
    }
  };
  os::onInterrupt([] {
    for (const TemporaryName *name = temporaryNames; name; name = name->next)
      os::removeFile(name->path.data());
  });
}

bool OutputFiles::stage(const char *path, FileContents contents) {
  // A process may have only so many descriptors.
  constexpr size_t maxOpenFiles = 128;
  if (os::isStream(path))
    return streams.push({path, std::move(contents)}) || error.outOfMemory();
  auto *staged = new Staged(path, destinationOf(path));
  if (!staged || !files.push(std::unique_ptr<Staged>(staged)))
    return error.outOfMemory();
  return (staged->file.get().isOpen() && contents.writeTo(staged->file.get()) &&
          (files.size() <= maxOpenFiles || staged->file.close())) ||
         cannotWrite(path, error);
}

bool OutputFiles::writeStreams() {
  for (const Stream &stream : streams) {
    os::File file = os::File::openStream(stream.path);
    if (!file.isOpen() || !stream.contents.writeTo(file) || !file.close())
      return cannotWrite(stream.path, error);
  }
  return true;
}

bool OutputFiles::commit() {
  for (auto step : {&os::StagedFile::close, &os::StagedFile::commit})
    for (const std::unique_ptr<Staged> &staged : files)
      if (!(staged->file.*step)())
        return cannotWrite(staged->path, error);
  return true;
}

} // namespace tfaot::runtime
