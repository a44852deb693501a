#include "compiler/package/Artifact.h"

#include "compiler/package/OutputFiles.h"
#include "compiler/package/Sections.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace tfaot {
namespace {

using manifest::BinaryFormat;

/// Returns a copy, which is aligned even if the file is damaged.
Expected<std::vector<uint8_t>> readManifestBytes(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return createStringError("cannot read '" + path + "': " + file.getError().message());
  std::optional<StringRef> section = findSection((*file)->getBuffer(), manifestSections);
  if (!section)
    return createStringError("'" + path + "' was not made by tfaot, or is cut short");
  return std::vector<uint8_t>(section->bytes_begin(), section->bytes_end());
}

StringRef extensionOf(BinaryFormat format) {
  switch (format) {
  case BinaryFormat::OpenClC:
    return "cl";
  case BinaryFormat::Ptx:
    return "ptx";
  case BinaryFormat::Cubin:
    return "cubin";
  case BinaryFormat::Hsaco:
    return "hsaco";
  case BinaryFormat::Spir:
    return "bc";
  case BinaryFormat::SpirV:
    return "spv";
  }
  return "bin";
}

StringRef fileContents(const manifest::GpuBinaryT &binary) {
  StringRef code = toStringRef(binary.code);
  bool isText = binary.format == BinaryFormat::OpenClC || binary.format == BinaryFormat::Ptx;
  return isText ? code.rtrim('\0') : code;
}

} // namespace

bool isArtifact(StringRef path) {
  // Looking into a pipe would use up a model that comes through it.
  return sys::fs::is_regular_file(path) && expectedToOptional(readManifestBytes(path));
}

Expected<manifest::ManifestT> readManifest(StringRef path) {
  Expected<std::vector<uint8_t>> bytes = readManifestBytes(path);
  if (!bytes)
    return bytes.takeError();
  flatbuffers::Verifier verifier(bytes->data(), bytes->size());
  if (!manifest::VerifyManifestBuffer(verifier))
    return createStringError("the manifest of '" + path + "' is damaged; compile the model again");
  const manifest::Manifest *packed = manifest::GetManifest(bytes->data());
  if (packed->version() != manifest::FormatVersion::Current)
    return createStringError(formatv(
        "'{0}' has format version {1}, but this tfaot reads {2}; use the tfaot that made it", path,
        to_underlying(packed->version()), to_underlying(manifest::FormatVersion::Current)));
  manifest::ManifestT manifest;
  packed->UnPackTo(&manifest);
  return manifest;
}

std::string binaryFileName(const manifest::GpuBinaryT &binary) {
  std::string stem = binary.variant.empty() ? binary.target : binary.target + "." + binary.variant;
  return (stem + "." + extensionOf(binary.format)).str();
}

Error extractBinaries(const manifest::ManifestT &manifest, StringRef folder) {
  // The names come from a file, and must not lead out of the folder.
  for (const auto &binary : manifest.gpu_binaries)
    if (std::string name = binaryFileName(*binary); sys::path::filename(name) != name)
      return createStringError("the artifact is damaged: it has a binary named '" + name + "'");
  if (std::error_code code = sys::fs::create_directories(folder))
    return createStringError("cannot create the folder '" + folder + "': " + code.message());

  OutputFiles files;
  for (const auto &binary : manifest.gpu_binaries) {
    SmallString<128> path(folder);
    sys::path::append(path, binaryFileName(*binary));
    if (Error error = files.stage(path, fileContents(*binary)).takeError())
      return error;
  }
  return files.commit();
}

} // namespace tfaot
