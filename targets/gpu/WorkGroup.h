// What a schedule has to work with: a group's work-items, its local memory and its barrier.

#pragma once

#include "dialects/expr/Control.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <array>

namespace tfaot {

/// AMDGPU, NVPTX and SPIR agree on these.
constexpr unsigned kGlobalAddressSpace = 1;
constexpr unsigned kLocalAddressSpace = 3;

/// How a kernel must be launched. A scheduled function carries it as attributes.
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
Expr cellOf(Carried elements);
Expr laneOf(const Expr &cell, int64_t lane);

/// An array that a group shares. Places count elements; that of a cell is a multiple of its lanes.
class LocalArray {
public:
  LocalArray(llvm::StringRef name, mlir::Type element, int64_t count);

  /// The part from `place` on.
  LocalArray operator+(const Index &place) const;
  Expr load(const Index &place, int64_t lanes = 1) const;
  void store(const Index &place, const Expr &cell) const;
  mlir::Value addressOf(const Index &place) const;

private:
  mlir::Type element;
  mlir::Value base;
  Index start;
};

/// The local arrays of a scheduled function, and the memory that they take.
llvm::SmallVector<mlir::LLVM::GlobalOp> localArraysOf(mlir::func::FuncOp kernel);
int64_t localBytesOf(mlir::func::FuncOp kernel);

/// A loop that stays one in the IR, and that the last step or the driver unrolls.
Exprs forUnrolled(int64_t count, Carried initial, llvm::function_ref<Exprs(Index, Carried)> body);
bool isUnrolled(mlir::Operation *loop);

} // namespace tfaot
