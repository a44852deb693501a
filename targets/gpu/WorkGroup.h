// What a schedule has to work with: a group's work-items, its shared memory and its barrier.

#pragma once

#include "dialects/expr/Control.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <array>

namespace tfaot {

/// AMDGPU, NVPTX and SPIR agree on these.
constexpr unsigned kGlobalAddressSpace = 1;
constexpr unsigned kSharedAddressSpace = 3;

/// How a kernel must be launched. A scheduled function carries it as `codegen.launch`.
struct Launch {
  int64_t groupSize;
  /// The part of `launchExtents` that one group covers.
  std::array<int64_t, 3> tile;

  static Launch of(mlir::func::FuncOp kernel);
  void attachTo(mlir::func::FuncOp kernel) const;
};

Index groupNumber();
Index itemNumber(int64_t groupSize);

/// Waits until all the group's items are here, and shows each what the others wrote to local
/// memory.
void barrier();

/// Between a few elements and the scalar or vector that one instruction moves.
Expr vectorOf(Carried elements);
Expr laneOf(const Expr &vec, int64_t lane);

/// A loop that stays one in the IR, and that the last step or the driver unrolls.
Exprs forUnrolled(int64_t count, Carried initial, llvm::function_ref<Exprs(Index, Carried)> body);
bool isUnrolled(mlir::Operation *loop);

} // namespace tfaot
