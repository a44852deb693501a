// Reductions. A window, as in pooling or a depthwise convolution, is one work-item's job. Anything
// longer is dealt out in slices, whose totals meet in a tree of fixed shape, so that every run
// rounds alike.

#include "dialects/expr/Nests.h"
#include "dialects/prim/Kernel.h"
#include "targets/gpu/Schedules.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::schedules;

/// Each unrolled term is a copy of the fused formula. This covers a 3 x 3 window, or a row of a
/// larger one.
constexpr int64_t kMostUnrolledTerms = 12;
/// With fewer terms than this, the tree costs more than it saves.
constexpr int64_t kLeastSlicedTerms = 32;
/// The same where loads coalesce without slices, and the outputs may well be many: up to 11 x 11.
constexpr int64_t kLargestWindow = 128;
/// A slice's terms should outweigh its share of the tree.
constexpr int64_t kLeastTermsPerSlice = 4;
/// Items that load side by side: a cache line of floats.
constexpr int64_t kCoalescedItems = 16;

namespace {

/// How a group's items are shared out: `slices` of them for each of `outputs`.
struct Split {
  int64_t outputs;
  int64_t slices;
  /// Whether neighbouring items work on one output, or on neighbouring ones.
  bool slicesAreAdjacent;

  int64_t groupSize() const { return outputs * slices; }
};

class Reduction {
public:
  Reduction(prim::Nest nest, Emitter &emitter)
      : nest(nest), emitter(emitter), extents(launchExtents(nest)),
        reduced(indicesOf(nest.getReduction())) {
    if (auto reduce = dyn_cast<prim::ReduceOp>(*nest))
      combiner = reduce.getCombiner();
  }

  Split chooseSplit(const GpuTarget &target) const;
  void emit(const Split &split);

private:
  Shape pointAt(const Index &outer, const Index &output) const;
  Expr identity() const { return identityOf(combiner, accumulatorType(nest)); }
  Expr accumulate(const Expr &total, Indices point, Indices place);
  Expr reduceWindow(Indices point);
  Expr reduceSlice(Indices point, const Index &slice, int64_t slices);
  LocalArray combineSlices(const Expr &total, const Index &item, const Index &slice,
                           const Split &split);

  mutable prim::Nest nest;
  Emitter &emitter;
  Shape extents, reduced;
  prim::Combiner combiner = prim::Combiner::Add;
};

} // namespace

Launch schedules::reduce(prim::Nest nest, Emitter &emitter, const GpuTarget &target) {
  Reduction reduction(nest, emitter);
  Split split = reduction.chooseSplit(target);
  reduction.emit(split);
  return {split.groupSize(), {1, 1, split.outputs}};
}

Split Reduction::chooseSplit(const GpuTarget &target) const {
  const Index &outputs = extents.back();
  Index length = product(reduced);
  auto isShorterThan = [&](int64_t limit) { return length.constant().value_or(limit) < limit; };
  // Of a contraction's factors, the right one is the matrix.
  bool contiguous = isContiguous(nest, isa<prim::ContractOp>(*nest) ? 1 : 0,
                                 nest.getBody().getNumArguments() - 1);
  std::optional<int64_t> points = product(extents).constant();
  bool fillsDevice =
      points ? *points >= target.computeUnits * target.groupSize : isShorterThan(kLargestWindow);
  if (isShorterThan(kLeastSlicedTerms) || (fillsDevice && !contiguous))
    return {coverOf(outputs, target.groupSize), 1, false};

  int64_t leastOutputs = contiguous ? 1 : coverOf(outputs, kCoalescedItems);
  int64_t mostSlices =
      contiguous && fillsDevice ? target.waveSize : target.groupSize / leastOutputs;
  int64_t slices = coverOf(length / kLeastTermsPerSlice, mostSlices);
  return {std::max(leastOutputs, coverOf(outputs, target.waveSize / slices)), slices, contiguous};
}

void Reduction::emit(const Split &split) {
  TiledAxis outputs{extents.back(), split.outputs};
  Shape group = delinearize(groupNumber(), {extents[0] * extents[1], outputs.tiles()});
  Index item = itemNumber(split.groupSize());
  Index slice = split.slicesAreAdjacent ? item % split.slices : item / split.outputs;
  Index output = group[1] * split.outputs +
                 (split.slicesAreAdjacent ? item / split.slices : item % split.outputs);

  if (split.slices == 1) {
    ifThen(outputs.contains(output), [&] {
      Shape point = pointAt(group[0], output);
      emitter.finish(nest, point, reduceWindow(point));
    });
    return;
  }

  Shape point = pointAt(group[0], outputs.clamp(output));
  LocalArray totals = combineSlices(reduceSlice(point, slice, split.slices), item, slice, split);
  Expr isFirst = slice == 0;
  ifThen(isFirst & outputs.contains(output),
         [&] { emitter.finish(nest, point, totals.load(item)); });
}

/// The parallel indices, given a position in the first two launch extents and one in the third.
Shape Reduction::pointAt(const Index &outer, const Index &output) const {
  if (auto contraction = dyn_cast<prim::ContractOp>(*nest))
    return ContractionAxes(contraction).indicesAt(outer / extents[1], outer % extents[1], output);
  return delinearize(output, indicesOf(nest.getExtents()));
}

Expr Reduction::accumulate(const Expr &total, Indices point, Indices place) {
  Exprs terms = emitter.terms(nest, point, place);
  return terms.size() == 2 ? mulAdd(terms[0], terms[1], total)
                           : tfaot::accumulate(combiner, total, terms[0]);
}

Expr Reduction::reduceWindow(Indices point) {
  Indices looped = reduced;
  int64_t copies = 1;
  while (!looped.empty() && looped.back().constant() &&
         copies * *looped.back().constant() <= kMostUnrolledTerms)
    copies *= *looped.consume_back().constant();
  Indices unrolled = Indices(reduced).drop_front(looped.size());

  return reduceTerms(combiner, looped, {identity()}, [&](Indices outer, Carried carried) {
    Expr total = carried[0];
    for (int64_t copy = 0; copy < copies; ++copy)
      total = accumulate(total, point, joined(outer, delinearize(copy, unrolled)));
    return Exprs{total};
  })[0];
}

/// Combines the terms `slice`, `slice + slices` and so on.
Expr Reduction::reduceSlice(Indices point, const Index &slice, int64_t slices) {
  Index steps = ceilDiv(product(reduced) - slice, slices);
  return reduceTerms(combiner, steps, {identity()}, [&](Indices step, Carried total) {
    return Exprs{accumulate(total[0], point, delinearize(step[0] * slices + slice, reduced))};
  })[0];
}

/// Leaves each output's total in the cell of the item that has its first slice.
LocalArray Reduction::combineSlices(const Expr &total, const Index &item, const Index &slice,
                                    const Split &split) {
  LocalArray totals("totals", total.type(), split.groupSize());
  totals.store(item, total);
  int64_t stride = split.slicesAreAdjacent ? 1 : split.outputs;
  forRange(0, llvm::Log2_64(split.slices), [&](const Index &level) {
    Index half = Index::of((Expr(split.slices / 2) >> Expr(level)).value());
    barrier();
    ifThen(slice < half, [&] {
      Expr own = totals.load(item);
      totals.store(item, combine(combiner, own, totals.load(item + half * stride)));
    });
  });
  return totals;
}
