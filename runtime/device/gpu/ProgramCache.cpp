#include "runtime/device/gpu/ProgramCache.h"

#include "runtime/abi/Checksum.h"
#include "runtime/os/Folders.h"
#include "runtime/os/Process.h"

#include <cinttypes>
#include <cstring>

namespace tfaot::runtime {
namespace {

/// Part of every key. Change it with the layout of an entry.
constexpr uint64_t entryVersion = 1;

/// An entry is named by its key, in hexadecimal.
constexpr size_t keyDigits = 16;
constexpr uint64_t maxCacheBytes = uint64_t{256} << 20;

/// The code follows it.
struct EntryHeader {
  uint64_t key = 0;
  uint64_t choice = 0;
  uint64_t codeBytes = 0;
  uint64_t codeChecksum = 0;
  /// Of the fields above, so that a damaged size is never allocated.
  uint64_t ownChecksum = 0;

  uint64_t sumFields() const { return checksum(this, offsetof(EntryHeader, ownChecksum)); }
};

os::Path findCacheFolder(const char *kind) {
  os::Path folder = os::environmentVariable("TFAOT_CACHE");
  if (strcmp(folder.data(), "off") == 0)
    folder.clear();
  else if (!folder.empty())
    folder.append("/%s", kind);
  else if (folder = os::cacheFolder(); !folder.empty())
    folder.append("/tfaot/%s", kind);
  return folder;
}

/// Removes the oldest entries, until there is room for `bytes` more. Other files are not ours.
void makeRoom(const os::Path &folder, uint64_t bytes) {
  Array<os::FolderEntry> entries = os::listFiles(folder.data());
  entries.truncate(std::remove_if(entries.begin(), entries.end(), [](const os::FolderEntry &file) {
    std::string_view name = file.name.data();
    return name.size() != keyDigits ||
           name.find_first_not_of("0123456789abcdef") != std::string_view::npos;
  }));
  for (const os::FolderEntry &entry : entries)
    bytes += entry.bytes;
  while (bytes > maxCacheBytes && !entries.empty()) {
    os::FolderEntry *oldest = std::ranges::min_element(entries, {}, &os::FolderEntry::modified);
    os::Path path;
    path.assign("%s/%s", folder.data(), oldest->name.data());
    os::removeFile(path.data());
    bytes -= oldest->bytes;
    *oldest = entries.end()[-1];
    entries.truncate(entries.end() - 1);
  }
}

} // namespace

void ProgramCache::open(const char *kind) {
  folder = findCacheFolder(kind);
  key = checksum(&entryVersion, sizeof(entryVersion));
}

void ProgramCache::addToKey(const void *data, uint64_t bytes) {
  if (!folder.empty())
    key = checksum(data, bytes, checksum(&bytes, sizeof(bytes), key));
}

os::Path ProgramCache::entryPath() const {
  os::Path path;
  path.assign("%s/%016" PRIx64, folder.data(), key);
  return path;
}

bool ProgramCache::read(BuiltProgram &built) const {
  if (folder.empty())
    return false;
  os::File file = os::File::openToRead(entryPath().data());
  EntryHeader header;
  if (!file.isOpen() || file.read(&header, sizeof(header)) != sizeof(header) ||
      header.ownChecksum != header.sumFields() || header.key != key)
    return false;
  built.choice = header.choice;
  return built.code.resize(header.codeBytes) &&
         file.read(built.code.data(), header.codeBytes) == header.codeBytes &&
         checksum(built.code.data(), header.codeBytes) == header.codeChecksum;
}

bool ProgramCache::prepareToWrite() const {
  return !folder.empty() && os::createFolders(folder.data());
}

/// It does not wait for the disk, since the checksums catch what a power cut leaves.
void ProgramCache::write(const BuiltProgram &built) const {
  const Array<uint8_t> &code = built.code;
  EntryHeader header{key, built.choice, code.size(), checksum(code.data(), code.size())};
  header.ownChecksum = header.sumFields();
  makeRoom(folder, sizeof(header) + code.size());
  os::replaceFile(entryPath().data(), [&](const os::File &file) {
    return file.write(&header, sizeof(header)) && file.write(code.data(), code.size());
  });
}

} // namespace tfaot::runtime
