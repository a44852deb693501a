// Instruction-level parallelism. An elementary function is a long chain of dependent operations,
// longer than a processor looks ahead. Several must be written side by side to keep it busy.

#pragma once

#include "dialects/prim/Prim.h"
#include "targets/cpu/CpuTarget.h"

namespace tfaot {

/// Enough chains for four units of latency 4, given that the processor overlaps some by itself.
constexpr int64_t kChainsInFlight = 4;

/// Whether a formula has such a chain.
bool hasFunctions(mlir::Region &formula);

/// Emits `piece(0)`, `piece(1)` and so on, which must be independent, with the ops of
/// `kChainsInFlight` at a time taking turns.
void interleave(int64_t pieces, const CpuTarget &target, llvm::function_ref<void(int64_t)> piece);

} // namespace tfaot
