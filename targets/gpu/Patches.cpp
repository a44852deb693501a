#include "targets/gpu/Patches.h"

#include "dialects/expr/Nests.h"
#include "targets/gpu/Accesses.h"
#include "targets/kernel/Kernel.h"
#include "targets/kernel/Reduce.h"

using namespace mlir;
using namespace tfaot;

/// The arithmetic of a longer formula hides its loads, and copies of it would only add code.
constexpr int64_t kMaxVectorizedOps = 64;

Patches::Patches(prim::Nest nest, int64_t lanes, int64_t pixels)
    : nest(nest), lineCount(1), line(indicesOf(nest.getExtents())), lanes(lanes), pixels(pixels) {
  if (auto reduce = dyn_cast<prim::ReduceOp>(*nest))
    combiner = reduce.getCombiner();
  if (isa<prim::ContractOp>(*nest)) {
    Shape extents = launchExtents(nest);
    runsDownRows = extents[2].is(1);
    lineCount = runsDownRows ? extents[0] : extents[0] * extents[1];
    line = {extents[runsDownRows ? 1 : 2]};
  }
}

int64_t Patches::usefulLanes() const {
  int64_t length = 0;
  nest->walk([&](Operation *op) { length += prim::isIndexArithmetic(op) ? 0 : 1; });
  if (!runsDownRows && length <= kMaxVectorizedOps &&
      runOfNest(nest, nest.getExtents().size() - 1) == Run::Wide)
    return kVec4;
  return 1;
}

Shape Patches::grid() const {
  Shape counts = line;
  if (lanes > 1)
    counts.back() = counts.back() / lanes;
  if (pixels > 1)
    counts.end()[-2] = counts.end()[-2] / pixels;
  return counts;
}

Points Patches::pointsOf(const Index &lineNumber, const Index &number) const {
  Shape patch = delinearize(number, grid());
  return llvm::map_to_vector<0>(llvm::seq(size()), [&](int64_t member) {
    Shape point = patch;
    point.back() = point.back() * lanes + member % lanes;
    if (pixels > 1)
      point.end()[-2] = point.end()[-2] * pixels + member / lanes;
    auto contraction = dyn_cast<prim::ContractOp>(*nest);
    if (!contraction)
      return point;
    ContractionAxes axes(contraction);
    Index rows = product(axes.rowShape);
    return runsDownRows ? axes.indicesAt(lineNumber, point[0], 0)
                        : axes.indicesAt(lineNumber / rows, lineNumber % rows, point[0]);
  });
}

Launch Patches::launch(int64_t groupSize, int64_t patchesPerGroup) const {
  Launch result{groupSize, {1, 1, 1}};
  result.tile[runsDownRows ? 1 : 2] = patchesPerGroup * size();
  return result;
}

Exprs Patches::identities() const {
  return Exprs(size(), identityOf(combiner, accumulatorType(nest)));
}

Exprs Patches::accumulate(Emitter &emitter, const Points &points, Indices term,
                          Carried totals) const {
  Exprs after;
  for (auto [point, total] : llvm::zip_equal(points, totals)) {
    Exprs values = emitter.terms(nest, point, term);
    after.push_back(values.size() == 2 ? mulAdd(values[0], values[1], total)
                                       : tfaot::accumulate(combiner, total, values[0]));
  }
  return after;
}
