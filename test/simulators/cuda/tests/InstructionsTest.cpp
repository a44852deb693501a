// What the PTX ISA specifies and C cannot say, one instruction at a time.

#include "test/simulators/cuda/tests/Harness.h"

#include <bit>

namespace tfaot::simulator {
namespace {

constexpr uint64_t f(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint64_t d(double value) { return std::bit_cast<uint64_t>(value); }
constexpr uint64_t nan = 0x7fffffff, otherNaN = 0xffc00001, denormal = 0x400000;

struct Case {
  const char *body;
  std::array<uint64_t, 3> operands;
  uint64_t expected;
};

class Instructions : public CudaTest {
protected:
  static std::vector<uint64_t> run(const char *body, std::array<uint64_t, 3> operands = {},
                                   const char *header = ".version 8.6 .target sm_100") {
    CUdeviceptr out = allocate(1);
    EXPECT_EQ(launch(load(probe(body, header)), 1, 1, upload(operands), out), CUDA_SUCCESS);
    return download(out, 1);
  }

  static void check(std::initializer_list<Case> cases) {
    for (auto [body, operands, expected] : cases)
      EXPECT_THAT(run(body, operands), testing::ElementsAre(expected)) << body;
  }
};

TEST_F(Instructions, RoundAsTheirModifierSays) {
  check({
      {"add.rz.f32 %r0, %r1, %r2", {f(1), f(0x1.8p-24)}, f(1)},
      {"add.rn.f32 %r0, %r1, %r2", {f(1), f(0x1.8p-24)}, f(1) + 1},
      {"add.rp.f64 %d0, %d1, %d2", {d(1), d(0x1p-90)}, d(1) + 1},
      {"fma.rm.f32 %r0, %r1, %r2, %r3", {f(-1), f(0x1p-40), f(-1)}, f(-1) + 1},
      {"mul.rp.f32 %r3, %r1, %r1; add.f32 %r0, %r1, %r2", {f(1), f(0x1p-40)}, f(1)},
      {"div.rz.f32 %r0, %r1, %r2", {f(1), f(3)}, 0x3eaaaaaa},
      {"cvt.rz.f32.u32 %r0, %r1", {0xffffffff}, f(0x1p32) - 1},
      {"cvt.rp.f32.f64 %r0, %d1", {d(1) + 1}, f(1) + 1},
      {"cvt.rni.s32.f32 %r0, %r1", {f(2.5)}, 2},
      {"cvt.rmi.s32.f32 %r0, %r1", {f(-0.5)}, 0xffffffff},
      {"cvt.rn.f16.f32 %h0, %r1", {f(65520)}, 0x7c00},
      {"cvt.f32.f16 %r0, %h1", {1}, f(0x1p-24)},
  });
}

TEST_F(Instructions, FlushAndSaturateOnlyWhenAsked) {
  check({
      {"mul.f32 %r0, %r1, %r2", {denormal, f(4)}, f(0x1p-125)},
      {"mul.ftz.f32 %r0, %r1, %r2", {denormal, f(4)}, 0},
      {"mul.ftz.f32 %r0, %r1, %r2", {f(0x1p-126), f(-0.5)}, f(-0.0)},
      {"setp.eq.ftz.f32 %p0, %r1, %r2", {denormal, 0}, 1},
      {"cvt.rpi.ftz.s32.f32 %r0, %r1", {denormal}, 0},
      {"cvt.rpi.s32.f32 %r0, %r1", {denormal}, 1},
      {"add.sat.f32 %r0, %r1, %r2", {f(0.75), f(0.75)}, f(1)},
      {"cvt.sat.f32.f32 %r0, %r1", {nan}, 0},
      {"cvt.sat.f32.f32 %r0, %r1", {f(0.25)}, f(0.25)},
  });
}

TEST_F(Instructions, TreatNaNAndOverflowAsSpecified) {
  check({
      {"add.f32 %r0, %r1, %r2", {otherNaN, f(1)}, nan},
      {"min.f32 %r0, %r1, %r2", {otherNaN, f(1)}, f(1)},
      {"min.NaN.f32 %r0, %r1, %r2", {f(1), otherNaN}, nan},
      {"min.f32 %r0, %r1, %r2", {f(0.0), f(-0.0)}, f(-0.0)},
      {"max.f32 %r0, %r1, %r2", {f(0.0), f(-0.0)}, f(0.0)},
      {"setp.equ.f32 %p0, %r1, %r2", {nan, f(1)}, 1},
      {"setp.num.f32 %p0, %r1, %r2", {f(2), f(1)}, 1},
      {"cvt.rzi.s32.f32 %r0, %r1", {f(1e10)}, 0x7fffffff},
      {"cvt.rzi.s16.f32 %h0, %r1", {f(-1e10)}, 0x8000},
      {"cvt.rzi.u32.f32 %r0, %r1", {f(-5)}, 0},
      {"cvt.rzi.u64.f64 %d0, %d1", {d(0x1p64)}, ~uint64_t{0}},
      {"cvt.rzi.s32.f32 %r0, %r1", {nan}, 0},
      {"cvt.rzi.s64.f32 %d0, %r1", {nan}, uint64_t{1} << 63},
  });
}

TEST_F(Instructions, WorkOnPairsFromSm100) {
  auto pair = [](uint64_t low, uint64_t high) { return high << 32 | low; };
  const char *fma = "fma.rn.ftz.f32x2 %d0, %d1, %d2, %d3";
  check({
      {fma, {pair(f(2), denormal), pair(f(3), f(4)), pair(f(1), 0)}, pair(f(7), 0)},
      {"sub.f32x2 %d0, %d1, %d2", {pair(f(2), f(5)), pair(f(3), f(1))}, pair(f(-1), f(4))},
  });
  EXPECT_VIOLATION(run(fma, {}, ".version 7.8 .target sm_90"), "needs sm_100");
}

TEST_F(Instructions, Approximate) {
  check({
      {"ex2.approx.f32 %r0, %r1", {f(-3)}, f(0.125)},
      {"lg2.approx.f32 %r0, %r1", {f(32)}, f(5)},
      {"rsqrt.approx.f32 %r0, %r1", {f(16)}, f(0.25)},
      {"sin.approx.f32 %r0, %r1", {f(1.5707964)}, f(1)},
      {"cos.approx.f32 %r0, %r1", {0}, f(1)},
      {"div.approx.f32 %r0, %r1, %r2", {f(0x1p127), f(0x1p127)}, 0},
      {"div.full.f32 %r0, %r1, %r2", {f(0x1p127), f(0x1p127)}, f(1)},
  });
}

TEST_F(Instructions, MoveBitsAsSpecified) {
  check({
      {"shl.b32 %r0, %r1, %r2", {1, 32}, 0},
      {"shr.s32 %r0, %r1, %r2", {0x80000000, 100}, 0xffffffff},
      {"shr.u64 %d0, %d1, %r2", {~uint64_t{0}, 64}, 0},
      {"shf.l.clamp.b32 %r0, %r1, %r2, %r3", {5, 7, 40}, 5},
      {"shf.r.wrap.b32 %r0, %r1, %r2, %r3", {0x50, 7, 36}, 0x70000005},
      {"bfe.s32 %r0, %r1, %r2, %r3", {0x80000000, 28, 8}, 0xfffffff8},
      {"bfe.s32 %r0, %r1, %r2, %r3", {0xffffffff, 4, 0}, 0},
      {"bfi.b32 %r0, %r1, %r2, %r3, 8", {0xab, 0x11111111, 28}, 0xb1111111},
      {"szext.wrap.s32 %r0, %r1, %r2", {0x18, 36}, 0xfffffff8},
      {"prmt.b32 %r0, %r1, %r2, %r3", {0x33228100, 0x77665544, 0x7a91}, 0x7700ff81},
      {"mov.b64 %d0, {%h1, %h2, %h3, %h1}", {1, 2, 3}, 0x0001000300020001},
      {"mov.b64 {_, %r0}, %d1", {0x1234567800000000}, 0x12345678},
      {"sub.cc.u32 %r3, %r1, %r2; subc.u32 %r0, %r2, 0", {1, 5}, 4},
      {"mad.wide.s32 %d0, %r1, %r2, %d3", {0xffffffff, 3, 10}, 7},
  });
}

TEST_F(Instructions, WhatIsUnknownOrWrongIsAViolation) {
  for (auto [body, cause] : {
           std::pair("frobnicate.b32 %r0, %r1", "unknown instruction 'frobnicate'"),
           {"add.sat.s32 %r0, %r1, %r2", "unknown modifier '.sat'"},
           {"add.f16 %h0, %h1, %h2", "unknown type '.f16'"},
           {"fma.f32 %r0, %r1, %r2, %r3", "lacks a rounding modifier"},
           {"add.s32 %r0, %r1", "expected 3 scalar operands"},
           {"mov.u32 %r0, %r9", "unknown name '%r9'"},
           {"bra nowhere", "unknown label 'nowhere'"},
           {"trap", "the kernel traps"},
           {"ld.global.v2.b64 {%d0, %d1}, [%in+8]", "misaligned read"},
           {"ld.global.b64 %d0, [%in+-8]", "out-of-bounds read"},
           {"ld.param.b64 %d0, [out+8]", "out-of-bounds read .* .param space"},
           {".local .b32 x; ld.local.b32 %r0, [x]", "never written, .* .local space"},
           {".local .b32 x; st.local.b32 [x+4], 0", "out-of-bounds write .* .local space"},
           {".shared .b64 x; st.shared.b32 [x+2], 0", "misaligned write"},
           {".shared .b32 x; ld.global.b32 %r0, [x]", "another state space"},
       })
    EXPECT_VIOLATION(run(body), std::string("kernel probe, `.+`: .*") + cause) << body;
}

} // namespace
} // namespace tfaot::simulator
