// Runs primitives while compiling. Constants are computed by the same generated code as everything
// else, so no op has a second implementation.

#pragma once

#include "mlir/IR/Operation.h"

namespace tfaot {

struct CompiledPrimitive {
  /// For each result, the tensor that it updates in place, or null if it starts afresh.
  llvm::SmallVector<mlir::Value> written;
  llvm::SmallVector<mlir::Value> read;
  /// In multiply-adds.
  int64_t work;
  /// Takes the memory of the results and then of `read`. Returns false if a check failed.
  std::function<bool(llvm::ArrayRef<const char *> buffers)> run;
};

class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// Fuses the producers of these primitives into them, where that saves work.
  virtual void fuse(llvm::ArrayRef<mlir::Operation *> primitives) = 0;
  /// Their sizes and scalars must be constants. The code lasts as long as the evaluator.
  virtual std::vector<CompiledPrimitive> compile(llvm::ArrayRef<mlir::Operation *> primitives) = 0;
};

using EvaluatorFactory = std::unique_ptr<Evaluator> (*)(mlir::MLIRContext *);

} // namespace tfaot
