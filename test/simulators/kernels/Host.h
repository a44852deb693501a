// The host's side of the self-checks: the operands, and the results that a simulator must match.

#pragma once

#include "test/simulators/kernels/Shape.h"

#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <vector>

namespace tfaot::simulator {

constexpr size_t itemCount = size_t{GroupCount} * GroupSize;

/// A kernel of `Agreeing.c`.
struct AgreeingKernel {
  const char *name;
  void (*onHost)(const uint64_t *in, uint64_t *out);

  friend void PrintTo(const AgreeingKernel &kernel, std::ostream *stream) { // NOLINT: GoogleTest's
    *stream << kernel.name;
  }
};
std::span<const AgreeingKernel> agreeingKernels();

/// A kernel of `Broken.c`, and a regular expression for the cause that must be reported.
struct BrokenKernel {
  const char *name;
  const char *cause;

  friend void PrintTo(const BrokenKernel &kernel, std::ostream *stream) { // NOLINT: GoogleTest's
    *stream << kernel.name;
  }
};
std::span<const BrokenKernel> brokenKernels();

/// The contents of `in`: every pair of some edge cases, then random words.
std::vector<uint64_t> operands();

/// Runs `kernel` on the host, on `operands()` and a zeroed `out`, and describes the first word in
/// which `results` differs. Empty if they agree.
std::string differenceFromHost(const AgreeingKernel &kernel, std::span<const uint64_t> results);

} // namespace tfaot::simulator
