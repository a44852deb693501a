#include "test/simulators/kernels/Counts.h"

#include "test/simulators/cuda/tests/Harness.h"
#include "test/simulators/kernels/Host.h"

namespace tfaot::simulator {
namespace {

class Counts : public CudaTest {
protected:
  static void run(const char *name) {
    ASSERT_EQ(launch(load(compiled("Counted-sm_86"), name), GroupCount, GroupSize,
                     upload(operands()), allocate(itemCount * ResultCount)),
              CUDA_SUCCESS);
    ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    // With nothing left to wait for, this one does not count.
    ASSERT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  }

  const CountedChip chip = {.run = run, .waveSize = 32, .segmentBytes = 32};
};

TEST_F(Counts, SetBytesUsedAgainstSegmentsTouched) { expectSegments(chip); }
TEST_F(Counts, FindBankConflicts) { expectBankConflicts(chip); }
TEST_F(Counts, TakeEachInstructionOnceWhateverItsMask) { expectClasses(chip); }
TEST_F(Counts, FindTheMainLoopWithThoseInsideIt) { expectMainLoop(chip); }
TEST_F(Counts, OfASampleScaleUpToThoseOfAllGroups) { expectSampleToAgree(chip); }

} // namespace
} // namespace tfaot::simulator
