// Vectorizes loads and stores. Schedules evaluate formulas one element at a time, and give a
// work-item neighbouring elements. The accesses stay symbolic until equal ones have been merged.
// Neighbours then become one vec4 access, where the index algebra proves that they are aligned.

#pragma once

#include "targets/kernel/Emitter.h"

namespace tfaot {

/// The elements in the widest access, which for floats has 128 bits.
constexpr int64_t kVec4 = 4;

/// Leaves each access as a `prim.read` or a `prim.store`.
class GpuEmitter : public Emitter {
public:
  using Emitter::Emitter;
  Expr read(const Access &access) override;

private:
  void write(mlir::Value tensor, const Index &place, const Expr &element) override;
};

void lowerAccesses(mlir::ModuleOp scheduled);

/// Summands of `offset`, from the one that changes least often to the constant. Added to an address
/// in this order, the first leave the loops and the last costs no instruction.
Shape partsOf(const Index &offset);

/// How a formula moves through memory as one of its indices grows. Of several accesses, the last in
/// this order counts.
enum class Run : uint8_t {
  /// It stays in place or jumps.
  None,
  /// Each `kVec4` values of the index take an aligned vec4.
  Wide,
  /// Its elements are neighbours, which coalesce only across neighbouring work-items.
  Narrow,
};

/// Of the reads behind one `term` of the body, along the body's index `axis`.
Run runOfTerm(prim::Nest nest, size_t term, size_t axis);
/// Of all accesses, along a parallel axis.
Run runOfNest(prim::Nest nest, size_t axis);

} // namespace tfaot
