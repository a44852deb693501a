#include "test/simulators/kernels/Counts.h"

#include "test/simulators/hsa/tests/Client.h"

namespace tfaot::simulator::hsa {
namespace {

class Counts : public Client {
protected:
  CountedChip chip() {
    EXPECT_EQ(load(codeObject("Counted")), HSA_STATUS_SUCCESS);
    bool isGcn = GetParam() == "gfx803";
    return {.run = [this](const char *kernel) { run(packetFor(kernel)); },
            .waveSize = isGcn ? 64U : 32U,
            .segmentBytes = isGcn ? 64U : 128U};
  }
};
INSTANTIATE_TEST_SUITE_P(, Counts, testing::Values("gfx803", "gfx1030"),
                         [](const auto &info) { return info.param; });

TEST_P(Counts, SetBytesUsedAgainstSegmentsTouched) { expectSegments(chip()); }
TEST_P(Counts, FindBankConflicts) { expectBankConflicts(chip()); }
TEST_P(Counts, TakeEachInstructionOnceWhateverItsMask) { expectClasses(chip()); }
TEST_P(Counts, FindTheMainLoopWithThoseInsideIt) { expectMainLoop(chip()); }
TEST_P(Counts, OfASampleScaleUpToThoseOfAllGroups) { expectSampleToAgree(chip()); }

} // namespace
} // namespace tfaot::simulator::hsa
