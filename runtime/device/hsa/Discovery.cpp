#include "runtime/device/hsa/Discovery.h"

namespace tfaot::runtime::hsa {
namespace {

/// ROCr gives no reason for leaving a card out, and these are the usual ones.
constexpr const char *likelyCauses =
    "it needs access to /dev/kfd (the group render) and, for gfx803, a slot with PCIe atomics and "
    "a ROCm before 7. Vulkan needs none of these: use --device=vulkan";

/// A visitor for ROCr's iterations, which gathers the handles in an array.
template <typename Handle>
Status gather(Handle handle, void *array) {
  return static_cast<Array<Handle> *>(array)->push(handle) ? success : outOfResources;
}

class Surveyor {
public:
  Surveyor(const Api &api, Error &error) : api(api), error(error) {}

  bool survey(Array<DeviceInfo> &devices) {
    Array<Agent> agents;
    if (!answers(api.hsa_iterate_agents(gather<Agent>, &agents)))
      return false;
    MemoryPool hostPool{};
    Agent hostAgent{};
    for (Agent agent : agents) {
      uint32_t type = 0;
      if (!ask(agent, AgentQuery::Type, &type) ||
          (type == cpuAgent && !findPool(agent, kernargFlag, hostPool)) ||
          (type == gpuAgent && !addDevice(agent, devices)))
        return false;
      if (hostPool != MemoryPool{} && hostAgent == Agent{})
        hostAgent = agent;
    }
    for (DeviceInfo &device : devices) {
      device.hostPool = hostPool;
      device.hostAgent = hostAgent;
    }
    return true;
  }

private:
  bool answers(Status status) { return check(status, "describe a device", error); }

  bool ask(Agent agent, AgentQuery query, void *answer) {
    return answers(api.hsa_agent_get_info(agent, query, answer));
  }

  bool ask(MemoryPool pool, PoolQuery query, void *answer) {
    return answers(api.hsa_amd_memory_pool_get_info(pool, query, answer));
  }

  bool addDevice(Agent agent, Array<DeviceInfo> &devices) {
    DeviceInfo info{.agent = agent};
    if (!ask(agent, AgentQuery::Name, info.chip) ||
        !ask(agent, AgentQuery::Profile, &info.profile) ||
        !ask(agent, AgentQuery::MinQueueSize, &info.minQueueSize) ||
        !ask(agent, AgentQuery::MaxQueueSize, &info.maxQueueSize) ||
        !findPool(agent, coarseGrainedFlag, info.devicePool))
      return false;
    // ROCr knows a product's name only if libdrm's list does.
    char product[nameBytes + 1] = {};
    if (api.hsa_agent_get_info(agent, AgentQuery::ProductName, product) == success && *product)
      info.description.append("%s, ", product);
    info.description.append("%s, on ROCr", info.chip);
    return devices.push(info) || error.outOfMemory();
  }

  /// Unless `found` has a pool already, gives it the agent's first that has `flag`, if any.
  bool findPool(Agent agent, uint32_t flag, MemoryPool &found) {
    Array<MemoryPool> pools;
    if (!answers(api.hsa_amd_agent_iterate_memory_pools(agent, gather<MemoryPool>, &pools)))
      return false;
    for (MemoryPool pool : pools) {
      uint32_t segment = 0;
      if (!ask(pool, PoolQuery::Segment, &segment))
        return false;
      if (segment != globalSegment || found != MemoryPool{})
        continue;
      uint32_t flags = 0;
      bool canAllocate = false;
      if (!ask(pool, PoolQuery::Flags, &flags) || !ask(pool, PoolQuery::CanAllocate, &canAllocate))
        return false;
      if (canAllocate && (flags & flag))
        found = pool;
    }
    return true;
  }

  const Api &api;
  Error &error;
};

} // namespace

bool discoverDevices(const Api &api, Array<DeviceInfo> &devices, Error &error) {
  if (Status status = api.hsa_init(); status != success)
    return error.fail(TFAOT_ERROR_DEVICE, "ROCr found no device (status %d); %s", status,
                      likelyCauses);
  return Surveyor(api, error).survey(devices) &&
         (!devices.empty() ||
          error.fail(TFAOT_ERROR_DEVICE, "ROCr found no device; %s", likelyCauses));
}

} // namespace tfaot::runtime::hsa
