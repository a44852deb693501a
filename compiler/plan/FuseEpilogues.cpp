// Moves a map into the `epilogue` of the contraction or reduction whose result it reads element by
// element. If the map writes into a concatenation, so does the fused nest.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// The nest whose whole result only `read` reads, in order.
static prim::Nest soleSource(prim::ReadOp read, prim::MapOp map) {
  auto source = prim::withoutReshapes(read.getSource()).getDefiningOp<prim::Nest>();
  if (!source || isa<prim::MapOp>(*source) || source.getDest() || read.getGuard() ||
      source->getBlock() != map->getBlock() ||
      prim::usesThroughReshapes(source->getResult(0)).size() != 1 || !fitInOneKernel(source, map))
    return nullptr;
  Shape domain = indicesOf(map.getExtents());
  bool isInOrder = product(domain).is(product(shapeOf(read.getSource()))) &&
                   positionOf(read).is(linearize(parallelIndices(map, map.getEpilogue()), domain));
  return isInOrder ? source : nullptr;
}

static void fuse(prim::Nest source, prim::MapOp map) {
  OpBuilder before(map);
  BuildScope scope(before, before.getFusedLoc({source->getLoc(), map.getLoc()}));
  Shape extents = indicesOf(source.getExtents());
  Shape domain = indicesOf(map.getExtents());
  prim::Nest fused =
      beginNestLike(source, extents, indicesOf(source.getReduction()), map.getDest());
  copyBody(fused, source);
  buildEpilogue(fused, [&](Indices parallel, const Expr &total) {
    Shape indices = areSame(extents, domain) ? Shape(parallel)
                                             : delinearize(linearize(parallel, extents), domain);
    Substitution hooks(source, total);
    return Replay(map.getEpilogue(), indices, {}, hooks).result();
  });
  replaceNest(map, fused->getResult(0));
  eraseIfUnused(source->getResult(0));
}

static LogicalResult fuseEpilogues(ModuleOp module) {
  SmallVector<prim::MapOp> maps;
  module.walk([&](prim::MapOp map) { maps.push_back(map); });
  for (prim::MapOp map : maps) {
    // Of several, the last keeps the fewest tensors alive.
    prim::Nest last;
    for (auto read : map.getEpilogue().getOps<prim::ReadOp>())
      if (prim::Nest source = soleSource(read, map);
          source && (!last || last->isBeforeInBlock(source)))
        last = source;
    if (last)
      fuse(last, map);
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createFuseEpilogues() {
  return modulePass<fuseEpilogues>(
      "fuse-epilogues", "Move maps into the contractions and reductions that they follow");
}
