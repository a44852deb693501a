#include "runtime/device/hsa/Kernels.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/gpu/GpuDevice.h"

#include <cstring>
#include <elf.h>

namespace tfaot::runtime::hsa {

using manifest::BinaryFormat;
using manifest::GpuBinary;

/// HSA may round the size of a kernel's arguments up to this.
constexpr size_t kernargGranule = 16;

/// Chips of one instruction set, which can run each other's code. Similar names prove nothing:
/// gfx906 has instructions that gfx900 lacks.
static bool shareInstructionSet(std::string_view first, std::string_view second) {
  auto isRdna2 = [](std::string_view chip) { return chip.starts_with("gfx103"); };
  auto isFirstVega = [](std::string_view chip) {
    return chip == "gfx900" || chip == "gfx902" || chip == "gfx90c";
  };
  return (isRdna2(first) && isRdna2(second)) || (isFirstVega(first) && isFirstVega(second));
}

/// The last two characters are the minor version and the stepping, in hexadecimal.
static void adviseOverride(const char *chip, Error &error) {
  const char *digits = chip + strlen("gfx");
  size_t minor = strlen(digits) - 2;
  char stepping = digits[minor + 1];
  error.append(", or set HSA_OVERRIDE_GFX_VERSION=%.*s.%c.%d", static_cast<int>(minor), digits,
               digits[minor], stepping <= '9' ? stepping - '0' : stepping - 'a' + 10);
}

/// Versions 3 and 4 of a code object differ in their metadata, which ROCr does not read, and in
/// the header. There, version 3 has no way to say that the code runs with XNACK and SRAM ECC on or
/// off, as tfaot's does, so it says off.
static void relabelAsVersion3(Array<uint8_t> &image) {
  constexpr uint8_t abiOfVersion3 = 1;
  constexpr uint32_t chipBits = 0xFF;
  auto *header = reinterpret_cast<Elf64_Ehdr *>(image.data());
  header->e_ident[EI_ABIVERSION] = abiOfVersion3;
  header->e_flags &= chipBits;
}

const GpuBinary *chooseBinary(const manifest::Manifest &manifest, const DeviceInfo &device,
                              Error &error) {
  if (device.devicePool == MemoryPool{} || device.hostPool == MemoryPool{}) {
    error.fail(TFAOT_ERROR_DEVICE, "ROCr offers no memory for it; try --device=vulkan");
    return nullptr;
  }
  const char *relative = nullptr;
  for (const GpuBinary *binary : *manifest.gpu_binaries()) {
    const char *target = binary->target()->c_str();
    if (binary->format() != BinaryFormat::Hsaco)
      continue;
    if (strcmp(target, device.chip) == 0)
      return binary;
    if (shareInstructionSet(target, device.chip))
      relative = target;
  }
  // ROCr also runs chips that are older than any target.
  if (std::string_view(device.chip).starts_with("gfx7")) {
    error.fail(TFAOT_ERROR_DEVICE, "tfaot has no target for %s; use --device=vulkan", device.chip);
    return nullptr;
  }
  failForLackOfTarget(manifest, BinaryFormat::Hsaco, device.chip, error);
  if (relative)
    adviseOverride(relative, error);
  return nullptr;
}

Kernels::~Kernels() {
  if (executable != Executable{})
    api.hsa_executable_destroy(executable);
  if (reader != Reader{})
    api.hsa_code_object_reader_destroy(reader);
}

bool Kernels::load(const manifest::Plan &plan, const GpuBinary &binary) {
  const auto &descriptions = *plan.kernels();
  // A model that only reshapes has no kernel.
  if (descriptions.size() == 0)
    return true;
  return loadCodeObject(binary) &&
         std::all_of(descriptions.begin(), descriptions.end(),
                     [&](const manifest::Kernel *kernel) { return addKernel(*kernel, binary); });
}

bool Kernels::loadCodeObject(const GpuBinary &binary) {
  Text<96> action;
  action.assign("load the %s", nameBinary(binary).data());
  auto loads = [&](Status status) { return check(status, action.data(), error); };
  if (!loads(api.hsa_executable_create_alt(device.profile, defaultRounding, nullptr, &executable)))
    return false;
  std::span code(binary.code()->data(), binary.code()->size());
  Status status = loadImage(code);
  // ROCm 4.0 and older stop at version 3, which LLVM no longer writes.
  if (status == invalidCodeObject && code.size() >= sizeof(Elf64_Ehdr)) {
    if (!relabelled.resize(code.size()))
      return error.outOfMemory();
    std::ranges::copy(code, relabelled.begin());
    relabelAsVersion3(relabelled);
    if (loadImage(relabelled) == success)
      status = success;
  }
  return loads(status) && loads(api.hsa_executable_freeze(executable, nullptr));
}

Status Kernels::loadImage(std::span<const uint8_t> image) {
  if (reader != Reader{})
    api.hsa_code_object_reader_destroy(std::exchange(reader, Reader{}));
  Status status =
      api.hsa_code_object_reader_create_from_memory(image.data(), image.size(), &reader);
  if (status != success)
    return status;
  return api.hsa_executable_load_agent_code_object(executable, device.agent, reader, nullptr,
                                                   nullptr);
}

bool Kernels::addKernel(const manifest::Kernel &description, const GpuBinary &binary) {
  const char *name = description.name()->c_str();
  Text<512> descriptor;
  descriptor.assign("%s.kd", name);
  Symbol symbol{};
  auto finds = [&](Status status) { return check(status, "find a kernel", error); };
  auto ask = [&](SymbolQuery query, auto &answer) {
    return finds(api.hsa_executable_symbol_get_info(symbol, query, &answer));
  };
  Kernel kernel;
  uint32_t kernargBytes = 0;
  uint32_t privateBytes = 0;
  if (!finds(api.hsa_executable_get_symbol_by_name(executable, descriptor.data(), &device.agent,
                                                   &symbol)) ||
      !ask(SymbolQuery::KernelObject, kernel.object) ||
      !ask(SymbolQuery::GroupBytes, kernel.groupBytes) ||
      !ask(SymbolQuery::KernargBytes, kernargBytes) ||
      !ask(SymbolQuery::PrivateBytes, privateBytes))
    return false;

  // ROCr finds scratch memory only once a kernel is queued, and may fail to.
  if (privateBytes != 0)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "the kernel %s needs %u bytes of scratch memory, which tfaot does not set up",
                      name, privateBytes);
  size_t argumentBytes = 0;
  forEachParameter(description, binary,
                   [&](size_t bytes) { argumentBytes = alignUp(argumentBytes, bytes) + bytes; });
  // A ROCr that does not know the size gives 0.
  if (kernargBytes != 0 && kernargBytes != argumentBytes &&
      kernargBytes != alignUp(argumentBytes, kernargGranule))
    return error.fail(TFAOT_ERROR_DEVICE,
                      "the kernel %s takes %u bytes of arguments, but the manifest gives it %zu",
                      name, kernargBytes, argumentBytes);
  kernel.argumentBytes = argumentBytes;
  return kernels.push(kernel) || error.outOfMemory();
}

} // namespace tfaot::runtime::hsa
