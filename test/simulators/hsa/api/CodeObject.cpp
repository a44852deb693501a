#include "test/simulators/hsa/api/CodeObject.h"

#include "test/simulators/common/Settings.h"

#include "llvm/Object/ELF.h"

using namespace llvm::ELF;
using llvm::expectedToOptional;
using File = llvm::object::ELF64LEFile;

namespace tfaot::simulator::hsa {

/// Far more than any kernels and their tables take, so a larger segment is a corrupt one.
static constexpr uint64_t maxImageBytes = uint64_t{1} << 30;

/// ROCr 3.5 knows no chip after gfx1012. It reads the first feature bit as "needs XNACK", which no
/// card of its own memory has.
static hsa_status_t checkForRocm35(const File::Elf_Ehdr &header, const Chip &chip) {
  if (chip.generation == Generation::Rdna2)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  return header.e_flags & EF_AMDGPU_FEATURE_XNACK_V3 ? HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS
                                                     : HSA_STATUS_SUCCESS;
}

static hsa_status_t checkHeader(const File::Elf_Ehdr &header, const Chip &chip) {
  if (playing(Fault::CrashedLoad))
    std::abort();
  // ROCr 4.0 is the last that stops at version 3.
  unsigned newest =
      playing(Fault::OldDriver) ? ELFABIVERSION_AMDGPU_HSA_V3 : ELFABIVERSION_AMDGPU_HSA_V5;
  if (!header.checkMagic() || header.e_machine != EM_AMDGPU || header.e_type != ET_DYN ||
      header.e_ident[EI_OSABI] != ELFOSABI_AMDGPU_HSA || header.e_ident[EI_ABIVERSION] > newest)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  if ((header.e_flags & EF_AMDGPU_MACH) != chip.elfMachine || playing(Fault::RejectedBinary))
    return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
  return playing(Fault::OldDriver) ? checkForRocm35(header, chip) : HSA_STATUS_SUCCESS;
}

static bool mapSegments(const File &file, std::vector<uint8_t> &bytes) {
  auto segments = expectedToOptional(file.program_headers());
  if (!segments)
    return false;
  for (const File::Elf_Phdr &segment : *segments) {
    if (segment.p_type != PT_LOAD)
      continue;
    auto contents = expectedToOptional(file.getSegmentContents(segment));
    if (!contents || contents->size() > segment.p_memsz || segment.p_memsz > maxImageBytes ||
        segment.p_vaddr > maxImageBytes)
      return false;
    bytes.resize(std::max<uint64_t>(bytes.size(), segment.p_vaddr + segment.p_memsz));
    llvm::copy(*contents, bytes.data() + segment.p_vaddr);
  }
  return !bytes.empty();
}

static hsa_status_t readSymbols(const File &file, const File::Elf_Shdr &table, Image &image) {
  auto symbols = expectedToOptional(file.symbols(&table));
  auto names = expectedToOptional(file.getStringTableForSymtab(table));
  if (!symbols || !names)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  for (const File::Elf_Sym &symbol : *symbols) {
    auto name = expectedToOptional(symbol.getName(*names));
    if (!name || symbol.st_value > image.bytes.size() ||
        symbol.st_size > image.bytes.size() - symbol.st_value)
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    if (symbol.isUndefined() && !name->empty())
      return HSA_STATUS_ERROR_VARIABLE_UNDEFINED;
    image.symbols.emplace_back(name->str(), symbol.st_value, symbol.st_size,
                               symbol.getType() == STT_FUNC);
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t loadImage(std::span<const uint8_t> bytes, const Chip &chip, Image &image) {
  // A copy, since LLVM needs it aligned and ROCr does not.
  std::string aligned(bytes.begin(), bytes.end());
  auto file = expectedToOptional(File::create(aligned));
  if (!file)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  if (hsa_status_t status = checkHeader(file->getHeader(), chip))
    return status;
  auto sections = expectedToOptional(file->sections());
  if (!sections || !mapSegments(*file, image.bytes))
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  for (const File::Elf_Shdr &section : *sections) {
    if (section.sh_type == SHT_RELA)
      violation("dynamic relocations are not simulated");
    if (section.sh_type == SHT_DYNSYM)
      if (hsa_status_t status = readSymbols(*file, section, image))
        return status;
  }
  return HSA_STATUS_SUCCESS;
}

} // namespace tfaot::simulator::hsa
