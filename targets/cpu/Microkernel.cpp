#include "targets/cpu/Microkernel.h"

#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

/// Independent accumulators that keep two multiply-add units of latency 4 busy.
constexpr int64_t kAccumulatorsInFlight = 8;
/// Where a processor issues four instructions a cycle, the loop's own would hold up the products.
constexpr int64_t kMaxUnrolledIterations = 4;
constexpr int64_t kMaxUnrolledProducts = 48;

static double slotsOf(int64_t rows, int64_t vectors, const CpuTarget &target) {
  // Loads overlap with arithmetic, but not for free. Those of weights come from further away.
  double broadcastCost = target.hasBroadcastLoad ? 0.1 : 0.7;
  double weightCost = std::min(static_cast<double>(target.vectorBytes) / kCacheLineBytes, 0.5);
  if (rows == 0)
    return 0;
  int64_t slots = std::max({rows * vectors, rows + vectors, kAccumulatorsInFlight});
  return static_cast<double>(slots) + (broadcastCost * static_cast<double>(rows)) +
         (weightCost * static_cast<double>(vectors));
}

int64_t Microkernel::lowRows() const {
  return std::min(rows, llvm::divideCeilSigned(kAccumulatorsInFlight, vectors));
}

/// With up to this many rows left over, two low tiles replace them and the last whole tile.
static int64_t maxJoinedRows(const Microkernel &tile) { return (2 * tile.lowRows()) - tile.rows; }

double Microkernel::cost(int64_t allRows, int64_t allColumns, const CpuTarget &target) const {
  int64_t rest = allRows % rows;
  bool joins = allRows > rows && rest > 0 && rest <= maxJoinedRows(*this);
  int64_t whole = (allRows / rows) - (joins ? 1 : 0);
  double slots = (slotsOf(rows, vectors, target) * static_cast<double>(whole)) +
                 (joins ? 2 * slotsOf(lowRows(), vectors, target) : slotsOf(rest, vectors, target));
  return slots * static_cast<double>(llvm::divideCeilSigned(allColumns, columns()));
}

Microkernel Microkernel::choose(int64_t allRows, int64_t allColumns, int64_t elementBytes,
                                int64_t maxRows, int64_t maxVectors, const CpuTarget &target) {
  int64_t lanes = std::min(target.vectorBytes / elementBytes, prim::kPanelWidth);
  return chooseWithin({lanes, maxVectors, maxRows}, target.hasFma ? 0 : 2, allRows, allColumns,
                      target);
}

Microkernel Microkernel::chooseWithin(const Microkernel &largest, int64_t temporaries,
                                      int64_t allRows, int64_t allColumns,
                                      const CpuTarget &target) {
  Microkernel best{largest.lanes, 1, 1};
  for (int64_t rows = 1; rows <= std::min({largest.rows, allRows, target.maxTileRows}); ++rows) {
    for (int64_t vectors = 1; vectors <= std::min(largest.vectors, target.maxTileVectors);
         ++vectors) {
      Microkernel tile{largest.lanes, vectors, rows};
      // Beside the accumulators: all of the smaller operand, and one of the other.
      if ((rows * vectors) + std::min(rows, vectors) + 1 + temporaries <= target.vectorRegisters &&
          tile.cost(allRows, allColumns, target) < best.cost(allRows, allColumns, target))
        best = tile;
    }
  }
  return best;
}

void Microkernel::forTiles(const Index &count, const Index &like,
                           function_ref<void(const Index &, int64_t, const Index &)> body) const {
  auto forWhole = [&](const Index &tiles) {
    forRange(0, tiles, [&](const Index &tile) { body(tile * rows, rows, rows); });
  };
  int64_t low = lowRows();
  int64_t maxJoined = low == rows ? 0 : std::max<int64_t>(maxJoinedRows(*this), 0);
  std::optional<int64_t> rest = (like % rows).constant();
  if (rest && (rest == 0 || rest > maxJoined || (like < rows).isTrue())) {
    forWhole(count / rows);
    if (rest > 0)
      ifThen(count % rows > 0, [&] { body(count - *rest, *rest, *rest); });
    return;
  }
  Expr joins = (count % rows > 0) & (count % rows <= maxJoined);
  Index whole = asExtent(count / rows - Index::of(joins));
  forWhole(whole);
  bool areFull = rest && rest == maxJoined && (count > rows).isTrue();
  forRange(0, ceilDiv(count - whole * rows, low), [&](const Index &tile) {
    Index first = whole * rows + tile * low;
    body(first, low, areFull ? low : min(count - first, low));
  });
}

Exprs Microkernel::resume(const Expr &isFirst, const Pointer &stored, int64_t height) const {
  int64_t count = height * vectors;
  auto zeros = [&] { return Exprs(count, Expr(0).to(stored.element()).splat(lanes)); };
  return ifElse(isFirst, zeros, [&] {
    return llvm::map_to_vector(llvm::seq(count),
                               [&](int64_t sum) { return (stored + sum * lanes).load(lanes); });
  });
}

void Microkernel::store(Carried accumulators, const Pointer &to) const {
  for (auto [number, sum] : llvm::enumerate(accumulators))
    (to + number * lanes).store(sum);
}

Exprs Microkernel::forTerms(const Index &terms, Carried accumulators, ArrayRef<Stream> ahead,
                            function_ref<Exprs(const Index &, Carried)> body) const {
  int64_t iterations = std::ssize(accumulators) == rows * vectors ? kMaxUnrolledIterations : 1;
  while (iterations > 1 &&
         (iterations * rows * vectors > kMaxUnrolledProducts || !(terms % iterations).is(0)))
    --iterations;
  return forRange(0, terms / iterations, accumulators, [&](const Index &group, Carried before) {
    for (const Stream &stream : ahead)
      stream.from(group * iterations).fetch(iterations);
    Exprs after(before);
    for (int64_t iteration : llvm::seq(iterations))
      after = body(group * iterations + iteration, after);
    return after;
  });
}

Exprs Microkernel::multiply(Carried accumulators, OperandLoader left, OperandLoader right,
                            function_ref<Expr(Expr, Expr, Expr)> multiplyAdd) const {
  int64_t height = std::ssize(accumulators) / vectors;
  Exprs after(accumulators);
  auto add = [&](int64_t row, int64_t vector, const Expr &broadcast, const Expr &weights) {
    Expr &sum = after[(row * vectors) + vector];
    sum = multiplyAdd(broadcast, weights, sum);
  };
  auto broadcast = [&](int64_t row) { return left(row).splat(lanes); };
  // The smaller operand stays in registers while the other passes through.
  bool holdsRight = vectors <= height;
  Exprs held = holdsRight ? llvm::map_to_vector(llvm::seq(vectors), right)
                          : llvm::map_to_vector(llvm::seq(height), broadcast);
  for (int64_t passing : llvm::seq(holdsRight ? height : vectors)) {
    Expr value = holdsRight ? broadcast(passing) : right(passing);
    for (int64_t number : llvm::seq(std::ssize(held))) {
      if (holdsRight)
        add(passing, number, value, held[number]);
      else
        add(number, passing, held[number], value);
    }
  }
  return after;
}

Index tfaot::pieceOf(const Index &all, const Index &first, const Index &size) {
  return (all % size).is(0) ? size : min(all - first, size);
}

bool tfaot::loadsPanelsInPlace(prim::ContractOp op) {
  return op.getPacked() && prim::rightRead(op).getType() == accumulatorType(op);
}

Pointer tfaot::panelAt(prim::ContractOp op, Indices parallel, Indices reduced) {
  prim::ReadOp read = prim::rightRead(op);
  Index place = Replay(op.getBody(), joined(parallel, reduced)).index(read.getIndices().front());
  return pointerTo(read.getSource()) + place.recombine();
}

Pointer tfaot::pinned(const Pointer &pointer) {
  return {assembly("", "=r,0", Expr(pointer.address())).value(), pointer.element()};
}
