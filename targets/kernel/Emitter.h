// The part of a kernel that is the same under every schedule: evaluating a primitive's formulas at
// a point, or at a vector of points, against memory.

#pragma once

#include "dialects/expr/Replay.h"
#include "targets/kernel/Lanes.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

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

  const Lanes &getLanes() const { return lanes; }
  Emitter withLanes(const Lanes &other) const { return Emitter(status, other); }

  /// Accesses that stay in order, whatever a subclass does with reads and writes.
  Expr load(mlir::Value tensor, const Index &place);
  void store(mlir::Value tensor, const Index &place, const Expr &element);

  Expr read(const Access &access) override;
  void check(prim::CheckOp op, const Expr &condition) override;

protected:
  Pointer status;
  Lanes lanes;

private:
  Expr readScattered(const Pointer &memory, const Index &place, const Access &access) const;
  virtual void write(mlir::Value tensor, const Index &place, const Expr &element) {
    store(tensor, place, element);
  }
};

} // namespace tfaot
