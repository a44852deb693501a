// Machine code gives the host's results, and each mistake in it is reported.

#include "test/simulators/hsa/tests/Client.h"

#include <bit>
#include <cmath>

namespace tfaot::simulator::hsa {
namespace {

class Kernels : public Client {};
INSTANTIATE_TEST_SUITE_P(, Kernels, testing::Values("gfx803", "gfx1030"),
                         [](const auto &info) { return info.param; });

uint32_t bits(float x) { return std::bit_cast<uint32_t>(x); }

TEST_P(Kernels, AgreeWithTheHost) {
  ASSERT_EQ(load(codeObject("Agreeing")), HSA_STATUS_SUCCESS);
  for (const AgreeingKernel &kernel : agreeingKernels()) {
    upload(out, std::vector<uint64_t>(outWords));
    run(packetFor(kernel.name));
    EXPECT_EQ(differenceFromHost(kernel, download(out, outWords)), "") << kernel.name;
  }
}

TEST_P(Kernels, GiveWhatTheIsaSaysWhereCDoesNot) {
  constexpr uint32_t signalingNan = 0x7f800001;
  struct Case {
    const char *kernel;
    uint32_t a, b, expected;
  };
  const Case cases[] = {
      {"toInteger", bits(3e9), 0, 0x7fffffff},
      {"toInteger", bits(-INFINITY), 0, 0x80000000},
      {"toInteger", bits(NAN), 0, 0},
      {"toUnsigned", bits(-5), 0, 0},
      {"toUnsigned", bits(5e9), 0, 0xffffffff},
      {"multiply", bits(0x1p-140), bits(0x1p100), 0},
      {"multiply", bits(-0x1p-100), bits(0x1p-40), bits(-0.0)},
      {"addClamped", bits(-0.25), bits(0.75), bits(0.5)},
      {"addClamped", bits(1), bits(7), bits(1)},
      {"addClamped", bits(NAN), bits(7), 0},
      {"minimum", bits(NAN), bits(2), bits(2)},
      {"minimum", signalingNan, bits(2), 0x7fc00001},
      {"minimum", bits(0), bits(-0.0), bits(-0.0)},
      {"multiply24", 0x12800000, 0x400, static_cast<uint32_t>(-2)},
      {"addHalves", 0x1ffff, 3, GetParam() == "gfx803" ? 2 : 0xffff0002},
      {"moveField", 0x8100, 0, 0xff81ffff},
      {"subtractReversed", 3, 10, 6},
  };
  ASSERT_EQ(load(codeObject("Assembly")), HSA_STATUS_SUCCESS);
  for (auto [kernel, a, b, expected] : cases) {
    upload(in, {a, b});
    run(packetFor(kernel));
    EXPECT_EQ(download(out, 1)[0], expected) << kernel << std::hex << " of " << a << " and " << b;
  }
}

TEST_P(Kernels, WithAMistakeAreNamedWithTheInstruction) {
  ASSERT_EQ(load(codeObject("Broken")), HSA_STATUS_SUCCESS);
  for (auto [kernel, cause] : brokenKernels())
    EXPECT_VIOLATION(run(packetFor(kernel)), "kernel " + std::string(kernel) + ", '.*: " + cause);
}

TEST_P(Kernels, WithAMistakeInAssemblyAreToo) {
  const BrokenKernel kernels[] = {
      {"usesUnknownInstruction", "unknown instruction 'v_cubeid_f32'"},
      {"usesUnknownModifier", "unknown operand or modifier 'mul:2'"},
      {"usesUnknownEncoding", "unknown instruction: no encoding"},
      {"usesTooManyRegisters", "the descriptor asks for only [0-9]+ vector registers"},
      {"lacksWait", "a register is used before an s_waitcnt"},
  };
  ASSERT_EQ(load(codeObject("Assembly")), HSA_STATUS_SUCCESS);
  for (auto [kernel, cause] : kernels)
    EXPECT_VIOLATION(run(packetFor(kernel)), "kernel " + std::string(kernel) + ", '.*: " + cause);
}

TEST_P(Kernels, NeedM0ForLocalMemoryOnGcn3Only) {
  ASSERT_EQ(load(codeObject("Assembly")), HSA_STATUS_SUCCESS);
  Packet packet = packetFor("lacksM0");
  EXPECT_VIOLATION(run(packet), GetParam() == "gfx803" ? "which M0 limits to 0 bytes"
                                                       : "out-of-bounds write .* of local memory");
}

} // namespace
} // namespace tfaot::simulator::hsa
