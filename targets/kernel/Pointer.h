// Memory, as schedules see it.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// An `llvm.ptr` with the type of what it points to. An access is aligned to one element.
class Pointer {
public:
  Pointer() = default;
  Pointer(mlir::Value address, mlir::Type element) : ssa(address), elementType(element) {}

  mlir::Value address() const { return ssa; }
  mlir::Type element() const { return elementType; }

  /// Counts elements. It may leave the buffer, as long as nothing is accessed there.
  Pointer operator+(const Index &offset) const;

  Expr load(int64_t lanes = 1) const;
  void store(const Expr &value) const;
  /// Touch only the lanes that `mask` selects; the others load as `fill`.
  Expr loadMasked(const Expr &mask, const Expr &fill) const;
  void storeMasked(const Expr &mask, const Expr &value) const;
  /// The same, with an offset for each lane.
  Expr gather(const Index &offsets, const Expr &mask, const Expr &fill) const;
  void scatter(const Index &offsets, const Expr &mask, const Expr &value) const;

private:
  uint32_t alignment() const;
  mlir::Value addressesAt(const Index &offsets, int64_t lanes) const;

  mlir::Value ssa;
  mlir::Type elementType;
};

/// The memory of one of a kernel's tensors: see `instantiate`.
Pointer pointerTo(mlir::Value tensor);

Pointer select(const Expr &condition, const Pointer &whenTrue, const Pointer &whenFalse);

/// Between a scalar, or an address, and the 64-bit word that carries it to a kernel.
Expr toWord(const Expr &scalar);
Expr fromWord(const Expr &word, mlir::Type type);

} // namespace tfaot
