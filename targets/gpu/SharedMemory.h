// Shared memory, which OpenCL calls shared memory and AMD calls LDS.

#pragma once

#include "targets/gpu/WorkGroup.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// An array that a group shares. Places count elements; that of a vec4 is a multiple of its lanes.
class SharedArray {
public:
  SharedArray(llvm::StringRef name, mlir::Type element, int64_t count);

  /// The part from `place` on.
  SharedArray operator+(const Index &place) const;
  Expr load(const Index &place, int64_t lanes = 1) const;
  void store(const Index &place, const Expr &vec) const;
  Pointer at(const Index &place) const;

private:
  Pointer base;
  Index start;
};

/// The local arrays of a scheduled function, and the memory that they take.
llvm::SmallVector<mlir::LLVM::GlobalOp> sharedArraysOf(mlir::func::FuncOp kernel);
int64_t sharedBytesOf(mlir::func::FuncOp kernel);

} // namespace tfaot
