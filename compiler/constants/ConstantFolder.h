// Computes constant primitives one after another, within a budget of time and memory.

#pragma once

#include "compiler/constants/Evaluator.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace tfaot {

/// Seconds of a baseline core. It does not count the little that any weight may need.
constexpr int64_t kMaxFoldingWork = int64_t{1} << 34;

class ConstantFolder {
public:
  /// Unless it `keepsSources`, it frees each constant of `module` once all its readers are folded.
  ConstantFolder(mlir::ModuleOp module, bool keepsSources, int64_t maxWork = kMaxFoldingWork);

  /// Passes over a primitive that costs too much, or whose check fails, and over its readers.
  void fold(llvm::ArrayRef<mlir::Operation *> primitives, Evaluator &evaluator);
  /// Null unless it is a constant or has been folded.
  mlir::ElementsAttr elementsOf(mlir::Value tensor) const;
  void replaceResults();

  /// Every blob that was made.
  llvm::SetVector<mlir::ElementsAttr> made;

private:
  bool isReady(mlir::Value tensor) const;
  bool canAfford(mlir::Operation *primitive, const CompiledPrimitive &call);
  void fill(llvm::MutableArrayRef<char> bytes, mlir::Value initial) const;
  void evaluate(mlir::Operation *primitive, const CompiledPrimitive &call);
  void countUses(mlir::Value tensor);
  void releaseSources(mlir::Operation *primitive);

  bool keepsSources;
  llvm::MapVector<mlir::Value, mlir::ElementsAttr> results;
  llvm::DenseMap<mlir::ElementsAttr, size_t> usesLeft;
  int64_t workLeft, bytesLeft = 0;
};

} // namespace tfaot
