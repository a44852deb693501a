#include "targets/cpu/RegisterTile.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

/// Independent sums that keep two multiply-add units of latency 4 busy.
constexpr int64_t kSumsInFlight = 8;
/// A longer `finish` is a loop over a row's vectors, to keep the code small.
constexpr size_t kMostUnrolledFinishOps = 24;

static double slotsOf(int64_t rows, int64_t vectors) {
  // Loads overlap with arithmetic, but not for free. Those of weights come from further away.
  constexpr double kBroadcastCost = 0.1;
  constexpr double kWeightCost = 0.3;
  if (rows == 0)
    return 0;
  int64_t slots = std::max({rows * vectors, rows + vectors, kSumsInFlight});
  return static_cast<double>(slots) + (kBroadcastCost * static_cast<double>(rows)) +
         (kWeightCost * static_cast<double>(vectors));
}

double RegisterTile::cost(int64_t allRows, int64_t allColumns) const {
  int64_t whole = allRows / rows;
  return ((slotsOf(rows, vectors) * static_cast<double>(whole)) +
          slotsOf(allRows % rows, vectors)) *
         static_cast<double>(llvm::divideCeilSigned(allColumns, columns()));
}

RegisterTile RegisterTile::choose(int64_t allRows, int64_t allColumns, int64_t elementBytes,
                                  int64_t mostRows, int64_t mostVectors, const CpuTarget &target) {
  int64_t lanes = std::min(target.vectorBytes / elementBytes, prim::kPanelWidth);
  // Beside the sums: the weights, one broadcast, and a product if that is not fused.
  int64_t spare = target.hasFma ? 1 : 2;
  RegisterTile best{lanes, 1, 1};
  for (int64_t rows = 1; rows <= std::min(mostRows, allRows); ++rows) {
    for (int64_t vectors = 1; vectors <= mostVectors; ++vectors) {
      RegisterTile tile{lanes, vectors, rows};
      int64_t weights = rows == 1 ? 0 : vectors;
      if ((rows * vectors) + weights + spare <= target.vectorRegisters &&
          tile.cost(allRows, allColumns) < best.cost(allRows, allColumns))
        best = tile;
    }
  }
  return best;
}

void RegisterTile::forTiles(const Index &count, const Index &like,
                            function_ref<void(const Index &, int64_t)> body) const {
  forRange(0, count / rows, [&](const Index &tile) { body(tile * rows, rows); });
  Index rest = count % rows;
  if (std::optional<int64_t> known = (like % rows).constant()) {
    if (*known > 0)
      ifThen(rest > 0, [&] { body(count - *known, *known); });
    return;
  }
  for (int64_t height = 1; height < rows; height *= 2)
    ifThen(rest / height % 2 == 1, [&] { body(count - rest % (2 * height), height); });
}

Exprs RegisterTile::resume(const Expr &isFirst, const Pointer &stored, int64_t height) const {
  int64_t count = height * vectors;
  auto zeros = [&] { return Exprs(count, Expr(0).to(stored.element()).splat(lanes)); };
  return ifElse(isFirst, zeros, [&] {
    return llvm::map_to_vector(llvm::seq(count),
                               [&](int64_t sum) { return (stored + sum * lanes).load(lanes); });
  });
}

void RegisterTile::store(Carried sums, const Pointer &to) const {
  for (auto [number, sum] : llvm::enumerate(sums))
    (to + number * lanes).store(sum);
}

Exprs RegisterTile::multiply(Carried sums, function_ref<Expr(int64_t)> left, Carried right) const {
  Exprs after;
  for (int64_t row = 0; after.size() < sums.size(); ++row) {
    Expr broadcast = left(row).splat(lanes);
    for (const Expr &weights : right)
      after.push_back(mulAdd(broadcast, weights, sums[after.size()]));
  }
  return after;
}

Index Strip::columnOf(const Index &vector) const {
  Index allVectors = ceilDiv(allColumns, tile.lanes);
  Index number = firstVector + vector;
  return ((allVectors % tile.vectors).is(0) ? number : min(number, allVectors - 1)) * tile.lanes;
}

Lanes Strip::lanesOf(const Index &vector) const {
  Lanes whole(tile.lanes);
  return (allColumns % tile.lanes).is(0) ? whole : whole.limitedTo(allColumns - columnOf(vector));
}

bool Strip::unrollsFinish(prim::ContractOp op) const {
  auto ops = op.getFinish().getOps();
  auto isFunction = [](Operation &part) { return isa<math::MathDialect>(part.getDialect()); };
  return isWhole() && llvm::range_size(ops) <= kMostUnrolledFinishOps &&
         llvm::none_of(ops, isFunction);
}

void Strip::finishVector(prim::ContractOp op, const CpuKernel &kernel, Indices row,
                         const Index &vector, const Lanes &lanes, const Expr &sum) const {
  Index column = (firstVector + vector) * tile.lanes + lanes.offset();
  Emitter(kernel.status, lanes).finish(op, joined(row.drop_back(), column), sum);
}

void Strip::finish(prim::ContractOp op, const CpuKernel &kernel, Indices row, Carried sums) const {
  for (auto [vector, sum] : llvm::enumerate(sums))
    finishVector(op, kernel, row, vector, Lanes(tile.lanes), sum);
}

void Strip::finish(prim::ContractOp op, const CpuKernel &kernel, Indices row,
                   const Pointer &sums) const {
  auto sumOf = [&](const Index &vector) { return (sums + vector * tile.lanes).load(tile.lanes); };
  if (unrollsFinish(op))
    return finish(op, kernel, row, llvm::map_to_vector(llvm::seq(tile.vectors), sumOf));
  Lanes whole(tile.lanes);
  Index wholeVectors = allColumns / tile.lanes - firstVector;
  Index rest = allColumns % tile.lanes;
  forRange(0, isWhole() ? tile.vectors : min(wholeVectors, tile.vectors), [&](const Index &vector) {
    finishVector(op, kernel, row, vector, whole, sumOf(vector));
  });
  ifThen((rest > 0) & (wholeVectors < tile.vectors), [&] {
    finishVector(op, kernel, row, wholeVectors, whole.limitedTo(rest), sumOf(wholeVectors));
  });
}

Pointer tfaot::panelAt(prim::ContractOp op, Indices parallel, Indices reduced) {
  auto read = prim::yieldOf(op.getBody()).getValues()[1].getDefiningOp<prim::ReadOp>();
  Index place = Replay(op.getBody(), joined(parallel, reduced)).index(read.getIndices().front());
  return pointerTo(read.getSource()) + place.recombine();
}

Pointer tfaot::pinned(const Pointer &pointer) {
  Value address = pointer.address();
  auto copy =
      create<LLVM::InlineAsmOp>(address.getType(), address, "", "=r,0", /*has_side_effects=*/false,
                                /*is_align_stack=*/false, LLVM::tailcallkind::TailCallKind::None,
                                LLVM::AsmDialectAttr(), ArrayAttr());
  return {copy.getRes(), pointer.element()};
}

void tfaot::prefetch(const Pointer &line) {
  constexpr uint32_t kSecondLevel = 2;
  create<LLVM::Prefetch>(line.address(), /*rw=*/0U, kSecondLevel, /*cache=*/1U);
}
