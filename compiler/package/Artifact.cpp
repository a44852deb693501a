#include "compiler/package/Artifact.h"

#include "compiler/package/OutputFiles.h"
#include "compiler/package/Sections.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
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
  case BinaryFormat::Shaders:
    return "spv";
  }
  return "bin";
}

/// Names and contents.
using Files = std::vector<std::pair<std::string, std::string>>;

Error damaged(const Twine &how) { return createStringError("the artifact is damaged: " + how); }

std::string fileName(const manifest::GpuBinaryT &binary, StringRef kernel) {
  SmallVector<StringRef> parts{binary.target, binary.variant, kernel, extensionOf(binary.format)};
  llvm::erase(parts, "");
  return join(parts, ".");
}

Error addShaders(const manifest::ManifestT &manifest, const manifest::GpuBinaryT &binary,
                 StringRef code, Files &files) {
  if (!manifest.gpu_plan || binary.plan > manifest.more_gpu_plans.size())
    return damaged("a binary has no plan");
  const auto &plan = binary.plan ? manifest.more_gpu_plans[binary.plan - 1] : manifest.gpu_plan;
  for (auto [kernel, launch] : zip(plan->kernels, binary.launches)) {
    files.emplace_back(fileName(binary, kernel->name), code.take_front(launch->code_bytes));
    code = code.substr(launch->code_bytes);
  }
  return Error::success();
}

Error addFiles(const manifest::ManifestT &manifest, const manifest::GpuBinaryT &binary,
               Files &files) {
  constexpr uint64_t kMaxDeflation = 1032;
  StringRef code = toStringRef(binary.code);
  SmallVector<uint8_t> inflated;
  if (binary.inflated_bytes > 0) {
    if (binary.inflated_bytes > kMaxDeflation * code.size() ||
        errorToBool(compression::zlib::decompress(binary.code, inflated, binary.inflated_bytes)))
      return damaged("a binary cannot be inflated");
    code = toStringRef(inflated);
  }
  if (binary.format == BinaryFormat::Shaders)
    return addShaders(manifest, binary, code, files);
  bool isText = binary.format == BinaryFormat::OpenClC || binary.format == BinaryFormat::Ptx;
  files.emplace_back(fileName(binary, ""), isText ? code.rtrim('\0') : code);
  return Error::success();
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

std::vector<manifest::ManifestT> unpackTrials(const manifest::ManifestT &tuner) {
  std::vector<manifest::ManifestT> trials;
  for (const auto &trial : tuner.trials) {
    const auto *bytes = reinterpret_cast<const uint8_t *>(trial->manifest.data());
    flatbuffers::Verifier verifier(bytes, trial->manifest.size() * sizeof(uint64_t));
    if (manifest::VerifyManifestBuffer(verifier))
      manifest::GetManifest(bytes)->UnPackTo(&trials.emplace_back());
  }
  return trials;
}

std::string binaryFileName(const manifest::GpuBinaryT &binary) {
  return fileName(binary, binary.format == BinaryFormat::Shaders ? "*" : "");
}

Error extractBinaries(const manifest::ManifestT &manifest, StringRef folder) {
  Files extracted;
  for (const auto &binary : manifest.gpu_binaries)
    if (Error error = addFiles(manifest, *binary, extracted))
      return error;
  // The names come from a file, and must not lead out of the folder.
  for (const std::string &name : make_first_range(extracted))
    if (sys::path::filename(name) != name)
      return damaged("it has a binary named '" + name + "'");
  if (std::error_code code = sys::fs::create_directories(folder))
    return createStringError("cannot create the folder '" + folder + "': " + code.message());

  OutputFiles files;
  for (const auto &[name, contents] : extracted) {
    SmallString<128> path(folder);
    sys::path::append(path, name);
    if (Error error = files.stage(path, contents).takeError())
      return error;
  }
  return files.commit();
}

} // namespace tfaot
