// Starting and stopping, and what the agents say of themselves.

#include "test/simulators/hsa/api/Agents.h"

#include "test/simulators/common/Settings.h"
#include "test/simulators/hsa/api/Memory.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <cstdio>
#include <sstream>

namespace tfaot::simulator::hsa {

namespace {
struct EventHandler {
  hsa_amd_system_event_callback_t callback;
  void *data;
};
} // namespace

static std::recursive_mutex oneCallAtATime;
static unsigned initializations = 0;

Call::Call(bool needsInit, const char *name) : lock(oneCallAtATime), site(name) {
  if (needsInit && initializations == 0)
    violation("called without hsa_init");
}

void raiseEvent(unsigned type, const Agent &agent) {
  hsa_amd_event_t event{};
  std::memcpy(&event.event_type, &type, sizeof type);
  event.memory_fault.agent = handleOf<hsa_agent_t>(agent);
  bool isClaimed = false;
  for (const EventHandler &handler : all<EventHandler>())
    isClaimed |= handler.callback(&event, handler.data) == HSA_STATUS_SUCCESS;
  if (isClaimed)
    return;
  std::fprintf(stderr, "simulator: no handler claimed the system event %u\n", type);
  std::abort();
}

/// What ROCr calls a chip. It goes by the device's id, and tells fewer chips apart than LLVM.
static std::string reportedName(const std::string &name) {
  const char *override = std::getenv("HSA_OVERRIDE_GFX_VERSION");
  if (!override)
    return name == "gfx805" ? "gfx802" : name == "gfx909" ? "gfx902" : name;
  unsigned major = 0;
  unsigned minor = 0;
  unsigned stepping = 0;
  char dot = 0;
  if (!(std::istringstream(override) >> major >> dot >> minor >> dot >> stepping))
    violation("HSA_OVERRIDE_GFX_VERSION is '%s', not major.minor.stepping", override);
  return llvm::formatv("gfx{0}{1}{2:x-}", major, minor, stepping);
}

static void addAgents(const std::vector<std::string> &names) {
  addPools(all<Agent>().emplace_back(nullptr));
  for (const std::string &name : names) {
    const Chip *chip = findChip(reportedName(name));
    if (!chip)
      violation("TFAOT_SIMULATE names %s, which is not simulated", name.c_str());
    addPools(all<Agent>().emplace_back(chip));
  }
}

static hsa_status_t answerName(void *value, std::string_view name) {
  std::array<char, 64> padded{};
  name.copy(padded.data(), padded.size() - 1);
  return answer<decltype(padded)>(value, padded);
}

} // namespace tfaot::simulator::hsa

using namespace tfaot::simulator;
using namespace tfaot::simulator::hsa;

hsa_status_t hsa_init() {
  Call call(/*needsInit=*/false);
  std::vector<std::string> names = simulatedChips("gfx");
  // This is ROCr's answer when there is no /dev/kfd.
  if (names.empty() || playing(Fault::NoDevice))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  if (all<Agent>().empty())
    addAgents(names);
  ++initializations;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() {
  Call call;
  --initializations;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data) {
  Call call;
  for (const Agent &agent : all<Agent>())
    if (hsa_status_t status = callback(handleOf<hsa_agent_t>(agent), data))
      return status;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  Call call;
  const Chip *chip = objectOf<Agent>(agent).chip;
  auto onGpu = [&](uint32_t number) { return answer<uint32_t>(value, chip ? number : 0); };
  switch (static_cast<unsigned>(attribute)) {
  case HSA_AGENT_INFO_NAME:
    return answerName(value, chip ? chip->name : "Simulated CPU");
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
    return answerName(value, chip ? chip->product : "Simulated CPU");
  case HSA_AGENT_INFO_VENDOR_NAME:
    return answerName(value, chip ? "AMD" : "CPU");
  case HSA_AGENT_INFO_DEVICE:
    return answer<hsa_device_type_t>(value, chip ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  case HSA_AGENT_INFO_PROFILE:
    return answer<hsa_profile_t>(value, chip ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
  case HSA_AGENT_INFO_FEATURE:
    return onGpu(HSA_AGENT_FEATURE_KERNEL_DISPATCH);
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    return answer<uint32_t>(value, chip ? chip->waveSize : 0);
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    return answer<uint32_t>(value, chip ? chip->computeUnits : 1);
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return onGpu(maxGroupSize);
  case HSA_AGENT_INFO_GRID_MAX_SIZE:
    return onGpu(UINT32_MAX);
  case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
    return onGpu(minQueueSize);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return onGpu(maxQueueSize);
  default:
    unknownAttribute(attribute);
  }
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
                                                   void *data) {
  Call call;
  if (!callback)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  all<EventHandler>().emplace_back(callback, data);
  return HSA_STATUS_SUCCESS;
}
