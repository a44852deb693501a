// The SPIR-V module of one kernel, while it is built. Its memory is all arrays of words, or of
// vectors of words, since narrower and wider types are optional in Vulkan.

#pragma once

#include "dialects/expr/Expr.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace tfaot::vulkan {

constexpr int64_t kWordBytes = 4;
constexpr int64_t kWordBits = 32;

/// An unsigned word.
Expr word(const Expr &integer);

/// What gives a value, or a pointer, emits at the current scope.
class Shader {
public:
  explicit Shader(mlir::func::FuncOp kernel);

  /// As runtime/abi/Shader.h numbers them.
  Expr parameter(int64_t number);
  Expr itemNumber();
  /// Within the dispatch.
  Expr groupNumber();
  static void barrier();

  /// Points to an element of a storage buffer that is seen as vectors of `words`.
  mlir::Value inBuffer(int64_t binding, int64_t words, const Expr &index);
  /// The same in an array of shared memory. A `lane`, if it exists, picks one word.
  mlir::Value inSharedArray(llvm::StringRef name, int64_t words, int64_t length, const Expr &index,
                            const Expr &lane);

  static Expr load(mlir::Value pointer);
  void store(mlir::Value pointer, const Expr &words);
  /// Sets the bits that `mask` selects, while other work-items may set the others.
  void storeBits(mlir::Value pointer, const Expr &mask, const Expr &bits);

  /// Consumes `kernel`, which must be fully lowered, and returns the binary.
  llvm::SmallVector<uint32_t> finish(mlir::func::FuncOp kernel);

private:
  /// How a binding is written, from the least to the most demanding.
  enum class Writes : uint8_t { None, Words, Bits };

  void noteWrite(mlir::Value pointer, Writes kind);
  void decorateBuffers();

  mlir::OwningOpRef<mlir::Operation *> module;
  int64_t groupSize;
  std::map<int64_t, Writes> writes;
};

} // namespace tfaot::vulkan
