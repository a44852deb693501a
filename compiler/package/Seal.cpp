#include "compiler/package/Seal.h"

#include "compiler/package/Sections.h"
#include "runtime/abi/Seal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CRC.h"

#include <fstream>

using namespace llvm;

namespace tfaot {

/// Only sections that the loader leaves as they are in the file can be covered.
static std::optional<Seal::Kind> kindOf(StringRef section, const object::ObjectFile &file) {
  if (is_contained(weightsSections, section))
    return Seal::Weights;
  if (is_contained(manifestSections, section))
    return Seal::Manifest;
  if (section == ".rodata")
    return Seal::Constants;
  if (section == ".rela.dyn" || section == ".rel.dyn")
    return Seal::Relocations;
  if (section == ".text" && (file.isELF() || file.getBytesInAddress() == 8))
    return Seal::Code;
  return std::nullopt;
}

/// It reads in pieces, where the mapping would keep the weights in memory a second time.
static uint32_t checksumOf(std::fstream &stream, int64_t offset, size_t bytes) {
  std::vector<char> piece(1 << 20);
  uint32_t sum = 0;
  for (stream.seekg(offset); bytes > 0; bytes -= piece.size()) {
    piece.resize(std::min(piece.size(), bytes));
    stream.read(piece.data(), std::ssize(piece));
    sum = crc32(sum, arrayRefFromStringRef({piece.data(), piece.size()}));
  }
  return sum;
}

std::error_code sealExecutable(StringRef path) {
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return buffer.getError();
  auto file = cantFail(object::ObjectFile::createObjectFile(**buffer));
  auto offsetOf = [&](object::SectionRef section) {
    return cantFail(section.getContents()).data() - (*buffer)->getBufferStart();
  };
  object::SectionRef own = *find_if(file->sections(), [](object::SectionRef section) {
    return cantFail(section.getName()) == TFAOT_SEAL_SECTION;
  });

  std::fstream stream(path.str(), std::ios::in | std::ios::out | std::ios::binary);
  Seal seal{};
  for (object::SectionRef section : file->sections())
    if (std::optional<Seal::Kind> kind = kindOf(cantFail(section.getName()), *file))
      seal.parts[*kind] = {static_cast<int64_t>(section.getAddress() - own.getAddress()),
                           section.getSize(),
                           checksumOf(stream, offsetOf(section), section.getSize())};
  seal.crc32 = crc32(ArrayRef(reinterpret_cast<const uint8_t *>(seal.parts), sizeof seal.parts));
  stream.seekp(offsetOf(own)).write(reinterpret_cast<const char *>(&seal), sizeof seal);
  stream.close();
  return stream ? std::error_code() : std::make_error_code(std::errc::io_error);
}

} // namespace tfaot
