// Code object readers, executables and their symbols.

#include "test/simulators/hsa/api/Executables.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/hsa/api/CodeObject.h"
#include "test/simulators/hsa/api/Memory.h"

#include <algorithm>
#include <utility>

namespace tfaot::simulator::hsa {

struct Executable {
  bool frozen = false;
};

namespace {
struct Reader {
  /// Not a copy: the client keeps the bytes alive.
  std::span<const uint8_t> file;
};
} // namespace

static constexpr std::string_view descriptorSuffix = ".kd";

const Program &Kernel::program() {
  if (!decoded)
    decoded.emplace(name, *agent.chip, descriptor, code, object + descriptor.entryOffset);
  return *decoded;
}

Kernel &kernelAt(uint64_t object, const Agent &agent) {
  for (Kernel &kernel : all<Kernel>())
    if (kernel.object == object && &kernel.agent == &agent && kernel.executable.frozen)
      return kernel;
  violation("%#lx is not a kernel of a frozen executable that is loaded for this agent", object);
}

static hsa_status_t addKernels(const Executable &executable, const Agent &agent,
                               const Image &image) {
  uint64_t base = place(agent, image.bytes).address;
  for (const Image::Symbol &symbol : image.symbols) {
    if (!symbol.name.ends_with(descriptorSuffix) || symbol.size != Descriptor::bytes)
      continue;
    Descriptor descriptor(*agent.chip, &image.bytes[symbol.offset]);
    auto function = std::ranges::find_if(image.symbols, [&](const Image::Symbol &other) {
      return other.isFunction && other.offset == symbol.offset + descriptor.entryOffset;
    });
    if (function == image.symbols.end())
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    const uint8_t *code = image.bytes.data() + function->offset;
    all<Kernel>().emplace_back(
        executable, agent, symbol.name.substr(0, symbol.name.size() - descriptorSuffix.size()),
        base + symbol.offset, descriptor, std::vector(code, code + function->size));
  }
  return HSA_STATUS_SUCCESS;
}

} // namespace tfaot::simulator::hsa

using namespace tfaot::simulator;
using namespace tfaot::simulator::hsa;

hsa_status_t hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                                       hsa_code_object_reader_t *reader) {
  Call call;
  if (!bytes || size == 0 || !reader)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *reader = handleOf<hsa_code_object_reader_t>(
      all<Reader>().emplace_back(std::span(static_cast<const uint8_t *>(bytes), size)));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  Call call;
  return destroy(objectOf<Reader>(reader));
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t profile,
                                       hsa_default_float_rounding_mode_t rounding, const char *,
                                       hsa_executable_t *executable) {
  Call call;
  if (static_cast<unsigned>(profile) > HSA_PROFILE_FULL ||
      static_cast<unsigned>(rounding) > HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR || !executable)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *executable = handleOf<hsa_executable_t>(all<Executable>().emplace_back());
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  Call call;
  const Executable &executable = objectOf<Executable>(handle);
  all<Kernel>().remove_if([&](const Kernel &kernel) { return &kernel.executable == &executable; });
  return destroy(executable);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t agentHandle,
                                                   hsa_code_object_reader_t reader, const char *,
                                                   hsa_loaded_code_object_t *loaded) {
  Call call;
  const Executable &executable = objectOf<Executable>(handle);
  const Agent &agent = objectOf<Agent>(agentHandle);
  if (executable.frozen)
    return HSA_STATUS_ERROR_FROZEN_EXECUTABLE;
  if (!agent.chip)
    return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
  Image image;
  if (hsa_status_t status = loadImage(objectOf<Reader>(reader).file, *agent.chip, image))
    return status;
  if (loaded)
    loaded->handle = handle.handle;
  return addKernels(executable, agent, image);
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *) {
  Call call;
  bool wasFrozen = std::exchange(objectOf<Executable>(handle).frozen, true);
  return wasFrozen ? HSA_STATUS_ERROR_FROZEN_EXECUTABLE : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char *name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
  Call call;
  const Executable &executable = objectOf<Executable>(handle);
  if (!name || !symbol)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  for (const Kernel &kernel : all<Kernel>()) {
    if (&kernel.executable == &executable && agent && &kernel.agent == &objectOf<Agent>(*agent) &&
        kernel.name + std::string(descriptorSuffix) == name) {
      *symbol = handleOf<hsa_executable_symbol_t>(kernel);
      return HSA_STATUS_SUCCESS;
    }
  }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t attribute, void *value) {
  Call call;
  const Kernel &kernel = objectOf<Kernel>(symbol);
  switch (attribute) {
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    return answer<uint64_t>(value, kernel.executable.frozen ? kernel.object : 0);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
    // ROCr 3.5 does not read it.
    return answer<uint32_t>(value, playing(Fault::OldDriver) ? 0 : kernel.descriptor.kernargBytes);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
    return answer<uint32_t>(value, kernel.descriptor.localBytes);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
    return answer<uint32_t>(value, kernel.descriptor.scratchBytes);
  default:
    unknownAttribute(attribute);
  }
}
