#include "targets/cpu/Strip.h"

#include "dialects/expr/Nests.h"
#include "dialects/expr/Widening.h"
#include "targets/cpu/Interleave.h"

using namespace mlir;
using namespace tfaot;

/// A longer `epilogue` stays a loop, to keep the code small.
constexpr size_t kMaxUnrolledEpilogueOps = 24;

Index Strip::columnOf(const Index &vector) const {
  Index allVectors = ceilDiv(allColumns, tile.lanes);
  Index number = firstVector + vector;
  return ((allVectors % tile.vectors).is(0) ? number : min(number, allVectors - 1)) * tile.lanes;
}

Lanes Strip::lanesOf(const Index &vector) const {
  Lanes whole(tile.lanes);
  return (allColumns % tile.lanes).is(0) ? whole : whole.limitedTo(allColumns - columnOf(vector));
}

Expr Strip::rightAt(prim::ContractOp op, const CpuKernel &kernel, const Index &batch,
                    const Index &vector, Indices reduced) const {
  ContractionAxes axes(op);
  if (op.getPacked()) {
    Pointer panel = panelAt(op, axes.indicesAt(batch, 0, columnOf(vector)), reduced);
    return Widening::of(prim::yieldOf(op.getBody()).getValues()[1]).apply(panel.load(tile.lanes));
  }
  Lanes lanes = lanesOf(vector);
  return Emitter(kernel.status, lanes)
      .operand(op, 1, axes.indicesAt(batch, 0, columnOf(vector) + lanes.offset()), reduced);
}

bool Strip::hasShortEpilogue(prim::ContractOp op) {
  // Even the plainest requantization has a dozen ops and their constants.
  return !hasFunctions(op.getEpilogue()) && llvm::range_size(op.getEpilogue().getOps()) <=
                                                kMaxUnrolledEpilogueOps * (op.getQuads() ? 2 : 1);
}

void Strip::emitVectorEpilogue(prim::ContractOp op, const CpuKernel &kernel, Indices row,
                               const Index &vector, const Lanes &lanes, const Expr &sum) const {
  Index column = (firstVector + vector) * tile.lanes + lanes.offset();
  Emitter(kernel.status, lanes).emitEpilogue(op, joined(row.drop_back(), column), sum);
}

void Strip::emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, ArrayRef<Shape> rows,
                         Carried accumulators) const {
  auto emitOne = [&](int64_t sum) {
    emitVectorEpilogue(op, kernel, rows[sum / tile.vectors], sum % tile.vectors, Lanes(tile.lanes),
                       accumulators[sum]);
  };
  if (hasFunctions(op.getEpilogue()))
    interleave(std::ssize(accumulators), kernel.target, emitOne);
  else
    llvm::for_each(llvm::seq(std::ssize(accumulators)), emitOne);
}

void Strip::emitEpilogue(prim::ContractOp op, const CpuKernel &kernel, const Index &rows,
                         function_ref<Shape(const Index &)> rowAt,
                         const Pointer &accumulators) const {
  auto sumOf = [&](const Index &row, const Index &vector) {
    return (accumulators + (row * tile.vectors + vector) * tile.lanes).load(tile.lanes);
  };
  bool isChain = hasFunctions(op.getEpilogue());
  Index wholeVectors = isWhole() ? tile.vectors : allColumns / tile.lanes - firstVector;
  Expr unrolls = boolean(isChain || unrollsEpilogue(op)) & (wholeVectors >= tile.vectors);
  int64_t group = isChain && !rows.is(1) && !readsOwnDest(op)
                      ? llvm::divideCeilSigned(kChainsInFlight, tile.vectors)
                      : 1;
  ifThen(unrolls, [&] {
    forRange(0, ceilDiv(rows, group), [&](const Index &number) {
      SmallVector<Shape> indices;
      Exprs totals;
      for (int64_t member : llvm::seq(group)) {
        // The epilogue of an odd row out runs twice.
        Index row = member == 0 ? number * group : min(number * group + member, rows - 1);
        indices.push_back(rowAt(row));
        for (int64_t vector : llvm::seq(tile.vectors))
          totals.push_back(sumOf(row, vector));
      }
      emitEpilogue(op, kernel, indices, totals);
    });
  });
  ifThen(!unrolls, [&] {
    Lanes whole(tile.lanes);
    Index rest = allColumns % tile.lanes;
    forRange(0, rows, [&](const Index &row) {
      forRange(0, min(wholeVectors, tile.vectors), [&](const Index &vector) {
        emitVectorEpilogue(op, kernel, rowAt(row), vector, whole, sumOf(row, vector));
      });
      ifThen((rest > 0) & (wholeVectors < tile.vectors), [&] {
        emitVectorEpilogue(op, kernel, rowAt(row), wholeVectors, whole.limitedTo(rest),
                           sumOf(row, wholeVectors));
      });
    });
  });
}
