#include "runtime/device/hsa/Kernels.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/device/gpu/GpuDevice.h"

#include <cstring>

namespace tfaot::runtime::hsa {

using manifest::BinaryFormat;
using manifest::GpuBinary;

/// HSA may round the size of a kernel's arguments up to this.
constexpr size_t kernargGranule = 16;

/// The stepping is the last character, as in gfx1030 and gfx1031.
static bool differInSteppingOnly(std::string_view first, std::string_view second) {
  return first.size() == second.size() &&
         std::ranges::mismatch(first, second).in1 + 1 == first.end();
}

const GpuBinary *chooseBinary(const manifest::Manifest &manifest, const DeviceInfo &device,
                              Error &error) {
  if (device.devicePool == MemoryPool{} || device.hostPool == MemoryPool{}) {
    error.fail("ROCr offers no memory for it; try --device=opencl");
    return nullptr;
  }
  const char *relative = nullptr;
  for (const GpuBinary *binary : *manifest.gpu_binaries()) {
    const char *target = binary->target()->c_str();
    if (binary->format() != BinaryFormat::Hsaco)
      continue;
    if (strcmp(target, device.chip) == 0)
      return binary;
    if (differInSteppingOnly(target, device.chip))
      relative = target;
  }
  failForLackOfTarget(manifest, BinaryFormat::Hsaco, device.chip, error);
  if (relative)
    error.append(", or try to pass it off as %s with HSA_OVERRIDE_GFX_VERSION", relative);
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
  return loads(api.hsa_code_object_reader_create_from_memory(binary.code()->data(),
                                                             binary.code()->size(), &reader)) &&
         loads(api.hsa_executable_create_alt(device.profile, defaultRounding, nullptr,
                                             &executable)) &&
         loads(api.hsa_executable_load_agent_code_object(executable, device.agent, reader, nullptr,
                                                         nullptr)) &&
         loads(api.hsa_executable_freeze(executable, nullptr));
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
    return error.fail("the kernel %s needs %u bytes of scratch memory, which tfaot does not set up",
                      name, privateBytes);
  size_t argumentBytes = 0;
  forEachParameter(description, binary,
                   [&](size_t bytes) { argumentBytes = alignUp(argumentBytes, bytes) + bytes; });
  // A ROCr that does not know the size gives 0.
  if (kernargBytes != 0 && kernargBytes != argumentBytes &&
      kernargBytes != alignUp(argumentBytes, kernargGranule))
    return error.fail("the kernel %s takes %u bytes of arguments, but the manifest gives it %zu",
                      name, kernargBytes, argumentBytes);
  kernel.argumentBytes = argumentBytes;
  return kernels.push(kernel) || error.outOfMemory();
}

} // namespace tfaot::runtime::hsa
