#include "targets/cpu/Interleave.h"

#include "dialects/expr/Scope.h"

#include <map>

using namespace mlir;
using namespace tfaot;

bool tfaot::hasFunctions(Region &formula) {
  return llvm::any_of(formula.getOps(), [](Operation &op) {
    return isa<math::MathDialect>(op.getDialect()) && !isa<math::AbsFOp>(op);
  });
}

/// The ops that `emit` leaves before the insertion point.
static SmallVector<Operation *> opsOf(function_ref<void()> emit) {
  Operation *marker = create<arith::ConstantIndexOp>(0);
  emit();
  auto ops = llvm::map_to_vector(
      llvm::make_range(std::next(marker->getIterator()), builder().getInsertionPoint()),
      [](Operation &op) { return &op; });
  marker->erase();
  return ops;
}

void tfaot::interleave(int64_t pieces, const CpuTarget &target, function_ref<void(int64_t)> piece) {
  // The ops that compute floats or quantized numbers set the pace. Others, such as addresses, go
  // with the next of those.
  std::multimap<std::pair<int64_t, int64_t>, Operation *> turns;
  for (int64_t number : llvm::seq(pieces)) {
    int64_t turn = 0;
    int64_t batch = number / kChainsInFlight;
    bool isQuantized = false;
    auto expanded = [&] {
      for (Operation *op : opsOf([&] { piece(number); })) {
        isQuantized |= isa<prim::RescaleOp>(op);
        expandMath(op, target.nativeMath());
      }
    };
    for (Operation *op : opsOf(expanded)) {
      turns.emplace(std::pair(batch, turn), op);
      Type result = op->getNumResults() == 1 ? op->getResult(0).getType() : Type();
      if (result &&
          (isQuantized ? isa<VectorType>(result) : isa<FloatType>(getElementTypeOrSelf(result))))
        ++turn;
    }
  }

  for (auto [turn, op] : turns)
    op->moveBefore(builder().getInsertionBlock(), builder().getInsertionPoint());
}
