#include "test/simulators/hsa/tests/Client.h"

#include <fstream>
#include <sstream>

namespace tfaot::simulator::hsa {

static void check(hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS)
    throw std::runtime_error("a call failed with status " + std::to_string(status));
}

template <typename T>
static hsa_status_t append(T item, void *items) {
  static_cast<std::vector<T> *>(items)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

static hsa_agent_t agentNamed(const std::string &wanted) {
  std::vector<hsa_agent_t> agents;
  check(hsa_iterate_agents(append<hsa_agent_t>, &agents));
  for (hsa_agent_t agent : agents) {
    char name[64];
    check(hsa_agent_get_info(agent, HSA_AGENT_INFO_NAME, name));
    if (name == wanted)
      return agent;
  }
  throw std::runtime_error("no agent is named " + wanted);
}

static hsa_amd_memory_pool_t poolWith(hsa_agent_t agent, uint32_t flag) {
  std::vector<hsa_amd_memory_pool_t> pools;
  check(hsa_amd_agent_iterate_memory_pools(agent, append<hsa_amd_memory_pool_t>, &pools));
  for (hsa_amd_memory_pool_t pool : pools) {
    uint32_t flags;
    check(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
    if (flags & flag)
      return pool;
  }
  throw std::runtime_error("no pool has the flag " + std::to_string(flag));
}

void Client::SetUp() {
  setenv("TFAOT_SIMULATE", "gfx803,sm_86,gfx1030", /*overwrite=*/true);
  unsetenv("TFAOT_SIMULATE_FAULT");
  check(hsa_init());
  cpu = agentNamed("Simulated CPU");
  gpu = agentNamed(GetParam());
  deviceMemory = poolWith(gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  kernargMemory = poolWith(cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
  auto onError = [](hsa_status_t status, hsa_queue_t *, void *client) {
    static_cast<Client *>(client)->queueStatus = status;
  };
  check(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_SINGLE, onError, this, 0, 0, &queue));
  in = allocate(deviceMemory, inWords);
  out = allocate(deviceMemory, outWords);
  upload(in, operands());
}

void Client::TearDown() {
  check(hsa_queue_destroy(queue));
  check(hsa_amd_memory_pool_free(in));
  check(hsa_amd_memory_pool_free(out));
  check(hsa_shut_down());
}

std::string Client::codeObject(const std::string &file, const std::string &chip) {
  std::ostringstream bytes;
  bytes << std::ifstream(CODE_OBJECTS "/" + file + "." + chip + ".hsaco").rdbuf();
  return bytes.str();
}

hsa_status_t Client::load(const std::string &bytes) {
  hsa_code_object_reader_t reader;
  check(hsa_code_object_reader_create_from_memory(bytes.data(), bytes.size(), &reader));
  check(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                  nullptr, &executable));
  hsa_status_t status =
      hsa_executable_load_agent_code_object(executable, gpu, reader, nullptr, nullptr);
  check(hsa_executable_freeze(executable, nullptr));
  check(hsa_code_object_reader_destroy(reader));
  return status;
}

uint64_t *Client::allocate(hsa_amd_memory_pool_t pool, size_t words) {
  void *pointer;
  check(hsa_amd_memory_pool_allocate(pool, words * sizeof(uint64_t), 0, &pointer));
  return static_cast<uint64_t *>(pointer);
}

void Client::upload(uint64_t *to, const std::vector<uint64_t> &words) {
  check(hsa_memory_copy(to, words.data(), words.size() * sizeof(uint64_t)));
}

std::vector<uint64_t> Client::download(const uint64_t *from, size_t words) {
  std::vector<uint64_t> result(words);
  check(hsa_memory_copy(result.data(), from, words * sizeof(uint64_t)));
  return result;
}

Packet Client::packetFor(const std::string &kernel, const uint64_t *from, const uint64_t *to) {
  Packet packet{.header = headerOf(true, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_SYSTEM),
                .setup = 1,
                .workgroup_size_x = GroupSize,
                .workgroup_size_y = 1,
                .workgroup_size_z = 1,
                .grid_size_x = itemCount,
                .grid_size_y = 1,
                .grid_size_z = 1};
  hsa_executable_symbol_t symbol;
  check(hsa_executable_get_symbol_by_name(executable, (kernel + ".kd").c_str(), &gpu, &symbol));
  check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                       &packet.kernel_object));
  check(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE,
                                       &packet.group_segment_size));

  // With room for the hidden arguments, which no kernel here reads.
  uint64_t *arguments = allocate(kernargMemory, 16);
  check(hsa_amd_agents_allow_access(1, &gpu, nullptr, arguments));
  arguments[0] = reinterpret_cast<uint64_t>(from ? from : in);
  arguments[1] = reinterpret_cast<uint64_t>(to ? to : out);
  packet.kernarg_address = arguments;
  return packet;
}

void Client::submit(const Packet &packet) {
  uint64_t index = hsa_queue_load_write_index_relaxed(queue);
  while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
    continue;
  static_cast<Packet *>(queue->base_address)[index % queue->size] = packet;
  hsa_queue_store_write_index_screlease(queue, index + 1);
  hsa_signal_store_screlease(queue->doorbell_signal, index);
}

void Client::run(Packet packet) {
  constexpr uint64_t timeout = 1000;
  check(hsa_signal_create(1, 0, nullptr, &packet.completion_signal));
  submit(packet);
  while (queueStatus == HSA_STATUS_SUCCESS &&
         hsa_signal_wait_scacquire(packet.completion_signal, HSA_SIGNAL_CONDITION_LT, 1, timeout,
                                   HSA_WAIT_STATE_BLOCKED) >= 1)
    continue;
  check(hsa_signal_destroy(packet.completion_signal));
}

} // namespace tfaot::simulator::hsa
