#include "runtime/session/StateFile.h"

#include "runtime/abi/Checksum.h"
#include "runtime/os/Files.h"
#include "runtime/session/State.h"

#include <cinttypes>
#include <cstring>

namespace tfaot::runtime {
namespace {

constexpr uint64_t stateFileVersion = 1;

/// The image follows it. Every version starts with the first two fields.
struct StateHeader {
  char magic[8] = {'T', 'F', 'A', 'O', 'T', 'S', 'T', 'A'};
  uint64_t version = stateFileVersion;
  uint64_t fingerprint = 0;
  uint64_t imageChecksum = 0;
  /// Of the fields above, so that a damaged fingerprint is not taken for another model's.
  uint64_t ownChecksum = 0;
};

uint64_t checksumOf(const Array<char> &image) { return checksum(image.data(), image.size()); }

uint64_t checksumOf(const StateHeader &header) {
  return checksum(&header, offsetof(StateHeader, ownChecksum));
}

uint64_t fingerprintOf(const manifest::Manifest &manifest) {
  return manifest.state() ? manifest.state()->fingerprint() : 0;
}

bool writeContents(const os::File &file, const StateHeader &header, const Array<char> &image) {
  return file.isOpen() && file.write(&header, sizeof header) &&
         file.write(image.data(), image.size());
}

bool refuseDamaged(const char *path, const char *symptom, Error &error) {
  return error.fail(TFAOT_ERROR_INVALID_STATE_FILE,
                    "the state file '%s' is damaged: %s; restore it from a copy", path, symptom);
}

bool checkStateHeader(const char *path, const StateHeader &header, size_t bytesRead,
                      const manifest::Manifest &manifest, Error &error) {
  if (bytesRead < sizeof header.magic ||
      memcmp(header.magic, StateHeader().magic, sizeof header.magic) != 0)
    return error.fail(TFAOT_ERROR_INVALID_STATE_FILE,
                      "'%s' is not a state file; --save-state writes one", path);
  if (bytesRead < sizeof header)
    return refuseDamaged(path, "it is cut short", error);
  if (header.version != stateFileVersion)
    return error.fail(TFAOT_ERROR_INVALID_STATE_FILE,
                      "the state file '%s' has version %" PRIu64 ", and this model reads only "
                      "version %" PRIu64 "; compile it with the tfaot that made the file",
                      path, header.version, stateFileVersion);
  if (header.ownChecksum != checksumOf(header))
    return refuseDamaged(path, "its checksum is wrong", error);
  return header.fingerprint == fingerprintOf(manifest) ||
         error.fail(TFAOT_ERROR_INVALID_STATE_FILE,
                    "the state file '%s' was saved by another model, or by this one compiled with "
                    "signatures that change other variables",
                    path);
}

} // namespace

bool writeStateFile(const char *path, const manifest::Manifest &manifest, const Array<char> &image,
                    Error &error) {
  StateHeader header{.fingerprint = fingerprintOf(manifest), .imageChecksum = checksumOf(image)};
  header.ownChecksum = checksumOf(header);
  auto cannotWrite = [&] {
    return error.fail(TFAOT_ERROR_IO, "cannot write '%s': %s", path, os::fileError().data());
  };
  if (os::isStream(path)) {
    os::File stream = os::File::openStream(path);
    return (writeContents(stream, header, image) && stream.close()) || cannotWrite();
  }
  os::Path destination;
  os::resolvePath(path, destination);
  auto write = [&](const os::File &file) {
    return writeContents(file, header, image) && file.synchronize();
  };
  return os::replaceFile(destination.data(), write) || cannotWrite();
}

bool readStateFile(const char *path, const manifest::Manifest &manifest, Array<char> &image,
                   Error &error) {
  auto cannotRead = [&] {
    return error.fail(TFAOT_ERROR_IO, "cannot read '%s': %s", path, os::fileError().data());
  };
  os::File file = os::File::openToRead(path);
  StateHeader header;
  std::optional<size_t> bytesRead =
      file.isOpen() ? file.read(&header, sizeof header) : std::nullopt;
  if (!bytesRead)
    return cannotRead();
  if (!checkStateHeader(path, header, *bytesRead, manifest, error))
    return false;

  // One byte more shows whether the file ends where it should.
  size_t bytes = imageBytes(manifest);
  if (!image.resize(bytes + 1))
    return error.outOfMemory();
  bytesRead = file.read(image.data(), image.size());
  if (!bytesRead)
    return cannotRead();
  if (*bytesRead != bytes)
    return refuseDamaged(path, *bytesRead < bytes ? "it is cut short" : "it is too long", error);
  image.truncate(image.begin() + bytes);
  return header.imageChecksum == checksumOf(image) ||
         refuseDamaged(path, "its checksum is wrong", error);
}

} // namespace tfaot::runtime
