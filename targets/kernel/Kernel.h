// The form in which a plan hands a primitive to the targets.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// A private function that holds one primitive.
///
/// Its arguments are flat tensors and then scalars, so every read, load and store has one index.
/// The tensors that it writes come first, as the primitive's `dest` or `inits`, and overlap no
/// other. A nest has at least one parallel axis, and a reduction or contraction at least one
/// reduced axis; axes that can be merged are. A parallel extent is never 0, but a reduced one may
/// be.
class Kernel {
public:
  explicit Kernel(mlir::func::FuncOp function) : op(function) {}
  /// The kernels of a module, in order.
  static std::vector<Kernel> allIn(mlir::ModuleOp module);

  mlir::func::FuncOp function() const { return op; }
  llvm::StringRef name() const { return function().getSymName(); }
  mlir::Operation *primitive() const;
  llvm::ArrayRef<mlir::BlockArgument> tensors() const;
  llvm::ArrayRef<mlir::BlockArgument> scalars() const;

  /// Copies the body to the current scope, given a pointer for each tensor and the scalars, and
  /// calls `schedule` with the copy of the primitive, which it then erases. Meanwhile `pointerTo`
  /// works on the tensors.
  void instantiate(mlir::ValueRange pointers, mlir::ValueRange scalarValues,
                   llvm::function_ref<void(mlir::Operation *)> schedule) const;

private:
  mlir::func::FuncOp op;
};

/// The three extents of a launch: a contraction's batch, rows and columns; for anything else 1, 1
/// and the number of its parallel points.
Shape launchExtents(mlir::Operation *primitive);

} // namespace tfaot
