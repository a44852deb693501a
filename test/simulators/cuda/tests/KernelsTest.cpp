// Runs the C kernels, as clang compiles them for old and new chips.

#include "test/simulators/cuda/tests/Harness.h"
#include "test/simulators/kernels/Host.h"

extern "C" void calls(const uint64_t *in, uint64_t *out);

namespace tfaot::simulator {
namespace {

class Agreeing : public CudaTest, public testing::WithParamInterface<AgreeingKernel> {
protected:
  static void expectAgreement(const std::string &file, const AgreeingKernel &kernel) {
    for (const char *target : {"sm_30", "sm_50", "sm_86", "sm_120"}) {
      std::vector<uint64_t> zeros(itemCount * ResultCount);
      CUdeviceptr out = upload(zeros);
      CUfunction function = load(compiled(file + "-" + target), kernel.name);
      ASSERT_EQ(launch(function, GroupCount, GroupSize, upload(operands()), out), CUDA_SUCCESS);
      EXPECT_EQ(differenceFromHost(kernel, download(out, zeros.size())), "") << target;
    }
  }
};

TEST_P(Agreeing, GivesTheHostsBits) { expectAgreement("Agreeing", GetParam()); }

TEST_F(Agreeing, CallsGiveTheHostsBits) { expectAgreement("Calls", {"calls", calls}); }

class Broken : public CudaTest, public testing::WithParamInterface<BrokenKernel> {};

TEST_P(Broken, IsReportedWithItsKernelAndInstruction) {
  auto [name, cause] = GetParam();
  ASSERT_EQ(launch(load(compiled("Broken-sm_86"), name), GroupCount, GroupSize, upload(operands()),
                   allocate(itemCount * ResultCount)),
            CUDA_SUCCESS);
  EXPECT_VIOLATION(cuCtxSynchronize(), std::string("kernel ") + name + ", `.+`: " + cause);
  // Else releasing the context would run it here too.
  play("failed-launch");
}

INSTANTIATE_TEST_SUITE_P(, Agreeing, testing::ValuesIn(agreeingKernels()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, Broken, testing::ValuesIn(brokenKernels()),
                         testing::PrintToStringParamName());

} // namespace
} // namespace tfaot::simulator
