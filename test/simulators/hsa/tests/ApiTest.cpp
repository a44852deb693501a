// Each mistake in the use of the API is reported, and each fault is played.

#include "test/simulators/hsa/tests/Client.h"

#include <bit>
#include <elf.h>

namespace tfaot::simulator::hsa {
namespace {

class Api : public Client {
protected:
  void SetUp() override {
    Client::SetUp();
    ASSERT_EQ(load(codeObject("Assembly")), HSA_STATUS_SUCCESS);
    packet = packetFor("increment");
  }

  static void play(const char *fault) { setenv("TFAOT_SIMULATE_FAULT", fault, /*overwrite=*/true); }

  static hsa_signal_t newSignal() {
    hsa_signal_t signal{};
    EXPECT_EQ(hsa_signal_create(1, 0, nullptr, &signal), HSA_STATUS_SUCCESS);
    return signal;
  }

  static void waitFor(hsa_signal_t signal) {
    while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     HSA_WAIT_STATE_BLOCKED) >= 1)
      continue;
  }

  uint64_t *sharedWord() {
    uint64_t *word = allocate(kernargMemory, 1);
    EXPECT_EQ(hsa_amd_agents_allow_access(1, &gpu, nullptr, word), HSA_STATUS_SUCCESS);
    return word;
  }

  /// Increments `word` by an upload, a kernel and a download. Returns the last one's signal.
  hsa_signal_t queueIncrement(uint64_t *word, bool awaitsUpload, bool awaitsKernel) {
    hsa_signal_t uploaded = newSignal(), downloaded = newSignal();
    hsa_amd_memory_async_copy(in, gpu, word, cpu, sizeof *word, 0, nullptr, uploaded);
    if (awaitsUpload)
      submit(std::bit_cast<Packet>(hsa_barrier_and_packet_t{.header = HSA_PACKET_TYPE_BARRIER_AND,
                                                            .dep_signal = {uploaded}}));
    packet.completion_signal = newSignal();
    submit(packet);
    hsa_amd_memory_async_copy(word, cpu, out, gpu, sizeof *word, awaitsKernel ? 1 : 0,
                              awaitsKernel ? &packet.completion_signal : nullptr, downloaded);
    return downloaded;
  }

  Packet packet{};
};
INSTANTIATE_TEST_SUITE_P(, Api, testing::Values("gfx803", "gfx1030"),
                         [](const auto &info) { return info.param; });

TEST_P(Api, PacketsWrapAroundTheQueue) {
  submit(packet);
  Packet again = packetFor("increment", out, out);
  for (uint32_t i = 0; i < 2 * queue->size; ++i)
    submit(again);
  run(again);
  EXPECT_EQ(download(out, itemCount).back(), operands()[itemCount - 1] + 2 * queue->size + 2);
}

TEST_P(Api, TheLastGroupMayBePartial) {
  upload(out, std::vector<uint64_t>(itemCount, 77));
  packet.grid_size_x = GroupSize + 5;
  run(packet);
  EXPECT_EQ(download(out + GroupSize + 4, 2), (std::vector{operands()[GroupSize + 4] + 1, 77UL}));
}

TEST_P(Api, AWaitReturnsEarly) {
  ASSERT_EQ(hsa_signal_create(1, 0, nullptr, &packet.completion_signal), HSA_STATUS_SUCCESS);
  submit(packet);
  for (hsa_signal_value_t expected : {1, 0})
    EXPECT_EQ(hsa_signal_wait_scacquire(packet.completion_signal, HSA_SIGNAL_CONDITION_LT, 1,
                                        UINT64_MAX, HSA_WAIT_STATE_BLOCKED),
              expected);
}

TEST_P(Api, ACopyOvertakesAKernel) {
  submit(packet);
  EXPECT_VIOLATION(download(out, 1), "hsa_memory_copy: read of memory never written");
}

TEST_P(Api, AsynchronousCopiesKeepOnlyTheOrderThatSignalsGive) {
  uint64_t *word = sharedWord();
  *word = 41;
  EXPECT_VIOLATION(waitFor(queueIncrement(word, true, false)), "read of memory never written");
  // The kernel and the download overtake the upload, whose source then changes.
  EXPECT_VIOLATION((waitFor(queueIncrement(word, false, true)), waitFor(newSignal())),
                   "the source changed");
  hsa_signal_t done = queueIncrement(word, true, true);
  EXPECT_EQ(*word, 41U);
  waitFor(done);
  EXPECT_EQ(*word, 42U);
}

TEST_P(Api, AnAsynchronousCopyNeedsItsOwnSignalAndMemoryOfItsAgents) {
  uint64_t *word = sharedWord(), pageable = 0;
  auto upload = [&, done = newSignal()](const uint64_t *from) {
    hsa_amd_memory_async_copy(in, gpu, from, cpu, sizeof *from, 0, nullptr, done);
  };
  EXPECT_VIOLATION(upload(&pageable), "not in a pool of the agent");
  EXPECT_VIOLATION(upload(allocate(kernargMemory, 1)), "the agent was not allowed");
  EXPECT_VIOLATION((upload(word), upload(word)), "share a completion signal");
}

TEST_P(Api, OnlyAQueueThatProfilesFromTheStartTimesItsKernels) {
  packet.completion_signal = newSignal();
  auto timeKernel = [&] {
    submit(packet);
    waitFor(packet.completion_signal);
    hsa_amd_profiling_dispatch_time_t time{};
    hsa_amd_profiling_get_dispatch_time(gpu, packet.completion_signal, &time);
    return time;
  };
  EXPECT_VIOLATION(timeKernel(), "no dispatch on a queue that profiles");
  ASSERT_EQ(hsa_amd_profiling_set_profiler_enabled(queue, 1), HSA_STATUS_SUCCESS);
  auto [start, end] = timeKernel();
  EXPECT_LT(start, end);
  EXPECT_VIOLATION(hsa_amd_profiling_set_profiler_enabled(queue, 0), "has been used");
}

TEST_P(Api, APacketWithoutTheBarrierBitOvertakesTheOneBefore) {
  submit(packet);
  Packet dependent = packetFor("increment", out, out);
  dependent.header = headerOf(false, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_SYSTEM);
  EXPECT_VIOLATION(run(dependent), "read of memory never written");
}

TEST_P(Api, FencesMustReachTheHost) {
  packet.header = headerOf(true, HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_SYSTEM);
  EXPECT_VIOLATION(run(packet), "missing fence: no acquire of system scope");
  packet.header = headerOf(true, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_AGENT);
  EXPECT_VIOLATION(run(packet), "missing fence: .* must release at system scope");
  packet.header = headerOf(true, HSA_FENCE_SCOPE_SYSTEM, HSA_FENCE_SCOPE_NONE);
  EXPECT_VIOLATION(run(packet), "missing fence: .* at least at agent scope");
}

TEST_P(Api, AnUploadBetweenKernelsNeedsAFenceOnlyIfTheyAreGivenIt) {
  auto uploadBetween = [&](uint64_t *to) {
    hsa_signal_t uploaded = newSignal();
    hsa_amd_memory_async_copy(to, gpu, sharedWord(), cpu, sizeof *to, 0, nullptr, uploaded);
    submit(packet);
    submit(std::bit_cast<Packet>(hsa_barrier_and_packet_t{.header = HSA_PACKET_TYPE_BARRIER_AND |
                                                                    1 << HSA_PACKET_HEADER_BARRIER,
                                                          .dep_signal = {uploaded}}));
    Packet second = packetFor("increment");
    second.header = headerOf(true, HSA_FENCE_SCOPE_AGENT, HSA_FENCE_SCOPE_SYSTEM);
    run(second);
  };
  EXPECT_VIOLATION(uploadBetween(in), "missing fence: no acquire of system scope");
  uploadBetween(allocate(deviceMemory, 1));
  EXPECT_EQ(download(out, 1)[0], operands()[0] + 1);
}

TEST_P(Api, ArgumentsMustOutlastTheKernelAndNotJustItsSlot) {
  submit(packet);
  while (hsa_queue_load_read_index_scacquire(queue) == 0)
    continue;
  static_cast<uint64_t *>(packet.kernarg_address)[0] += sizeof(uint64_t);
  EXPECT_VIOLATION(run(packetFor("increment")),
                   "kernel increment, packet 0: the kernel argument block changed");
}

TEST_P(Api, ASlotMustNotChangeBeforeItIsRead) {
  submit(packet);
  static_cast<Packet *>(queue->base_address)->grid_size_x = 1;
  EXPECT_VIOLATION(run(packet), "packet 0 changed before the read index passed it");
}

TEST_P(Api, TheDoorbellMustRingForACompletePacket) {
  EXPECT_VIOLATION(hsa_signal_store_screlease(queue->doorbell_signal, 0), "a write index of 0");
  hsa_queue_store_write_index_screlease(queue, 1);
  EXPECT_VIOLATION(hsa_signal_store_screlease(queue->doorbell_signal, 0), "a packet of type 1");
}

TEST_P(Api, TheHostCannotDereferenceDeviceMemory) {
  EXPECT_VIOLATION(*static_cast<volatile uint64_t *>(in) = 1, "host dereference of device memory");
}

TEST_P(Api, HostMemoryMustBeAllowed) {
  uint64_t *results = allocate(kernargMemory, itemCount);
  packet = packetFor("increment", in, results);
  EXPECT_VIOLATION(run(packet), "write at .* that the agent was not allowed");
  ASSERT_EQ(hsa_amd_agents_allow_access(1, &gpu, nullptr, results), HSA_STATUS_SUCCESS);
  run(packet);
  EXPECT_EQ(results[0], operands()[0] + 1);

  packet.kernarg_address = allocate(kernargMemory, 16);
  EXPECT_VIOLATION(run(packet), "read at .* that the agent was not allowed");
}

TEST_P(Api, ALaunchMustBeWithinLimits) {
  auto runWith = [&](auto Packet::*field, unsigned value) {
    packet.*field = value;
    run(packet);
  };
  EXPECT_VIOLATION(runWith(&Packet::workgroup_size_x, 1025), "limits: 1025 work-items");
  EXPECT_VIOLATION(runWith(&Packet::group_segment_size, 65537), "limits: 65537 bytes");
  EXPECT_VIOLATION(runWith(&Packet::grid_size_x, 0), "axis 0 .* has 0 work-items");
  EXPECT_VIOLATION(runWith(&Packet::grid_size_y, 2), "axis 1 of a launch of 1 dimensions");
  EXPECT_VIOLATION(runWith(&Packet::kernel_object, 64), "0x40 is not a kernel");
}

TEST_P(Api, ThePacketMustGiveTheKernelItsLocalMemory) {
  ASSERT_EQ(load(codeObject("Agreeing")), HSA_STATUS_SUCCESS);
  packet = packetFor("localMemory");
  packet.group_segment_size = 0;
  EXPECT_VIOLATION(run(packet), "the packet gives 0 bytes of local memory");
}

TEST_P(Api, ACodeObjectMustSuitTheChipAndTheDriver) {
  EXPECT_EQ(load(codeObject("Assembly", GetParam() == "gfx803" ? "gfx1030" : "gfx803")),
            HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  std::string bytes = codeObject("Assembly");
  EXPECT_EQ(load(bytes.substr(0, bytes.size() / 2)), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  bytes[EI_ABIVERSION] = 4; // Version 6.
  EXPECT_EQ(load(bytes), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}

TEST_P(Api, PlaysNoDevice) {
  play("no-device");
  EXPECT_EQ(hsa_init(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

TEST_P(Api, HasNoDeviceUnlessAnAmdChipIsNamed) {
  setenv("TFAOT_SIMULATE", "sm_86", /*overwrite=*/true);
  EXPECT_EQ(hsa_init(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

TEST_P(Api, PlaysAnOldDriver) {
  play("old-driver");
  EXPECT_EQ(load(codeObject("Assembly")), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
}

TEST_P(Api, PlaysARejectedBinary) {
  play("rejected-binary");
  EXPECT_EQ(load(codeObject("Assembly")), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

TEST_P(Api, PlaysOutOfMemory) {
  play("out-of-memory");
  void *pointer;
  EXPECT_EQ(hsa_amd_memory_pool_allocate(deviceMemory, 1, 0, &pointer),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

TEST_P(Api, PlaysAFailedLaunchAfterTheDoorbell) {
  play("failed-launch");
  submit(packet);
  EXPECT_EQ(queueStatus, HSA_STATUS_SUCCESS);
  run(packet);
  EXPECT_EQ(queueStatus, HSA_STATUS_ERROR_EXCEPTION);
}

} // namespace
} // namespace tfaot::simulator::hsa
