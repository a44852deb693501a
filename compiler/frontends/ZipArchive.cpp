#include "compiler/frontends/ZipArchive.h"

#include "compiler/frontends/Errors.h"

#include <minizip/unzip.h>

using namespace llvm;

Expected<std::optional<std::string>> tfaot::importer::readZipMember(StringRef path, StringRef name,
                                                                    size_t maxBytes) {
  std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(path.str().c_str()), unzClose);
  unzFile zip = archive.get();
  unz_file_info64 info;
  if (!zip || unzLocateFile(zip, name.str().c_str(), /*iCaseSensitivity=*/1) != UNZ_OK ||
      unzGetCurrentFileInfo64(zip, &info, nullptr, 0, nullptr, 0, nullptr, 0) != UNZ_OK)
    return std::nullopt;
  if (info.uncompressed_size > maxBytes)
    return refuse("its file {0} has {1} bytes, and the limit is {2}", quote(name),
                  info.uncompressed_size, maxBytes);
  std::string bytes(info.uncompressed_size, '\0');
  if (unzOpenCurrentFile(zip) != UNZ_OK ||
      unzReadCurrentFile(zip, bytes.data(), bytes.size()) != std::ssize(bytes) ||
      unzCloseCurrentFile(zip) != UNZ_OK)
    return refuse("its file {0} is damaged", quote(name));
  return bytes;
}
