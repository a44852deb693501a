#pragma once

#include "test/simulators/common/Violation.h"
#include "test/simulators/kernels/Host.h"

#include <gtest/gtest.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

/// `statement` must end the process with one line that matches `pattern`.
#define EXPECT_VIOLATION(statement, pattern)                                                       \
  EXPECT_EXIT(statement, testing::ExitedWithCode(violationStatus),                                 \
              std::string("^simulator: [^\n]*") + (pattern) + "[^\n]*\n$")

namespace tfaot::simulator::hsa {

using Packet = hsa_kernel_dispatch_packet_t;

constexpr uint16_t headerOf(bool barrier, hsa_fence_scope_t acquire, hsa_fence_scope_t release) {
  return HSA_PACKET_TYPE_KERNEL_DISPATCH << HSA_PACKET_HEADER_TYPE |
         barrier << HSA_PACKET_HEADER_BARRIER | acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

/// A fixture that uses the API correctly, for a test to spoil one step of. It has a queue on the
/// chip that is its parameter, `in` filled with `operands()`, and an `out` that is not written.
class Client : public testing::TestWithParam<std::string> {
protected:
  static constexpr size_t inWords = itemCount * OperandCount, outWords = itemCount * ResultCount;

  void SetUp() override;
  void TearDown() override;

  /// The code object of one of the C files, for this chip or another.
  static std::string codeObject(const std::string &file, const std::string &chip = GetParam());
  hsa_status_t load(const std::string &bytes);

  static uint64_t *allocate(hsa_amd_memory_pool_t pool, size_t words);
  static void upload(uint64_t *to, const std::vector<uint64_t> &words);
  static std::vector<uint64_t> download(const uint64_t *from, size_t words);

  /// A packet that runs `kernel` from `from` to `to`, by default `in` and `out`.
  Packet packetFor(const std::string &kernel, const uint64_t *from = nullptr,
                   const uint64_t *to = nullptr);
  void submit(const Packet &packet);
  /// Submits `packet` and waits until it completes or the queue fails.
  void run(Packet packet);

  hsa_agent_t cpu{}, gpu{};
  hsa_amd_memory_pool_t deviceMemory{}, kernargMemory{};
  hsa_executable_t executable{};
  hsa_queue_t *queue = nullptr;
  hsa_status_t queueStatus = HSA_STATUS_SUCCESS;
  uint64_t *in = nullptr, *out = nullptr;
};

} // namespace tfaot::simulator::hsa
