// Drives the simulator through the driver API, as any program would.

#pragma once

#include "test/simulators/common/Violation.h"

#include <cuda.h>
#include <gmock/gmock.h>
#include <span>
#include <string>
#include <vector>

/// `statement` must end the process as a violation does, with a line that matches `pattern`.
#define EXPECT_VIOLATION(statement, pattern)                                                       \
  EXPECT_EXIT(statement, testing::ExitedWithCode(violationStatus),                                 \
              std::string("^simulator: .*") + (pattern))

namespace tfaot::simulator {

/// The devices that the tests see.
enum : CUdevice { Sm50, Sm86, Sm121 };

/// Each test has a fresh context on the sm_121, which runs every target's PTX.
class CudaTest : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  void use(CUdevice ordinal);
  static void play(const char *fault);

  static CUdeviceptr allocate(size_t words);
  static CUdeviceptr upload(std::span<const uint64_t> words);
  static std::vector<uint64_t> download(CUdeviceptr address, size_t words);

  static CUfunction load(const std::string &ptx, const char *name = "probe");
  /// For a kernel that takes `in` and `out`.
  static CUresult launch(CUfunction kernel, unsigned blocks, unsigned threads, CUdeviceptr in,
                         CUdeviceptr out);

private:
  CUdevice device = -1;
};

/// The PTX that the build made of a C file, as in `Agreeing-sm_50`.
std::string compiled(const std::string &stem);

/// A module with the kernel `probe(in, out)`. Before `body` runs, the first three words of `in` are
/// in %d1 to %d3, and their low bits in %r1 to %r3 and %h1 to %h3. After it, the bits of %d0, %r0,
/// %h0 and %p0, which start as zero, are joined and stored to `out`.
std::string probe(const std::string &body,
                  const std::string &header = ".version 7.8 .target sm_86");

} // namespace tfaot::simulator
