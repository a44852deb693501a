// Memory, as schedules see it.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

/// A place in memory, with the type of what is there. On a CPU it is an address. On a GPU it is a
/// buffer and an offset until the back end's last step, because not every API has addresses.
class Pointer {
public:
  Pointer() = default;
  Pointer(mlir::Value address, mlir::Type element) : base(address), elementType(element) {}
  /// The start of a GPU's buffer.
  static Pointer intoBuffer(mlir::Value buffer, mlir::Type element);

  /// Only a CPU has one.
  mlir::Value address() const;
  mlir::Type element() const { return elementType; }

  /// Counts elements. It may leave the buffer, as long as nothing is accessed there.
  Pointer operator+(const Index &offset) const;
  /// The same, for an integer of any width.
  Pointer advancedBy(mlir::Value count) const;

  /// Aligned to one element.
  Expr load(int64_t lanes = 1) const;
  void store(const Expr &value) const;
  /// Aligned to the whole vector.
  Expr loadAligned(int64_t lanes) const;
  void storeAligned(const Expr &value) const;
  /// Only for CPUs. They touch only the lanes that `mask` selects; the others load as `fill`.
  Expr loadMasked(const Expr &mask, const Expr &fill) const;
  void storeMasked(const Expr &mask, const Expr &value) const;
  /// The same, with an offset for each lane.
  Expr gather(const Index &offsets, const Expr &mask, const Expr &fill) const;
  void scatter(const Index &offsets, const Expr &mask, const Expr &value) const;

  /// A value of a tensor type that stands for this memory while a schedule is emitted.
  mlir::Value asTensor(mlir::Type type) const;

private:
  friend Pointer pointerTo(mlir::Value tensor);

  Expr emitLoad(int64_t lanes, uint32_t alignment) const;
  void emitStore(mlir::Value value, uint32_t alignment) const;
  uint32_t alignment() const;
  mlir::Value addressesAt(const Index &offsets, int64_t lanes) const;

  /// The offset is in bytes, and null on a CPU.
  mlir::Value base, byteOffset;
  mlir::Type elementType;
};

/// The inverse of `Pointer::asTensor`.
Pointer pointerTo(mlir::Value tensor);

/// Only for CPUs.
Pointer select(const Expr &condition, const Pointer &whenTrue, const Pointer &whenFalse);

/// Between a scalar, or an address, and the 64-bit word that carries it to a kernel.
Expr toWord(const Expr &scalar);
Expr fromWord(const Expr &word, mlir::Type type);

} // namespace tfaot
