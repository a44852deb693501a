// The part of a kernel that is the same under every schedule: evaluating a primitive's formulas at
// a point, or at a vector of points, against memory.

#pragma once

#include "dialects/expr/Replay.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// The lanes of a vector. Adding `offset()` to an index vectorizes along that index.
class Lanes {
public:
  /// One lane: scalar code.
  Lanes() = default;
  explicit Lanes(int64_t count);

  /// The same lanes, of which only the first `active`, at least one, may touch memory.
  Lanes limitedTo(const Index &active) const;

  int64_t count() const { return laneCount; }
  Index offset() const { return numbers ? Index::opaque(numbers) : 0; }
  /// Which lanes are active and meet `guard`.
  Expr mask(const Expr &guard = boolean(true)) const;
  /// Lane 0 of `index`, and by how much it grows from lane to lane, if that is constant.
  std::optional<std::pair<Index, Index>> split(const Index &index) const;

private:
  int64_t laneCount = 1;
  mlir::Value numbers;
  Expr activeLanes;
};

class Emitter : public Replay::Hooks {
public:
  /// `status` points to the status word.
  explicit Emitter(Pointer status, Lanes lanes = {}) : status(status), lanes(lanes) {}

  /// What the body yields at this point, in every lane.
  Exprs terms(prim::Nest nest, Indices parallel, Indices reduced);
  /// One operand of a contraction: 0 is the left, 1 the right. Its body has no checks.
  Expr operand(prim::ContractOp op, size_t side, Indices parallel, Indices reduced);
  /// Computes the element from its `total`, and stores it.
  void emitEpilogue(prim::Nest nest, Indices parallel, const Expr &total = {});
  /// Runs the loop for one point of its batch. There must be one lane.
  void serial(prim::SerialOp op, Indices batch);

  Expr read(const Access &access) override;
  void check(prim::CheckOp op, const Expr &condition) override;

protected:
  Pointer status;
  Lanes lanes;

private:
  virtual void write(mlir::Value tensor, const Index &place, const Expr &element);
};

} // namespace tfaot
