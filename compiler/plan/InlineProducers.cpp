// Producer-consumer fusion: computes a map's elements where they are read, so that they never go
// through memory.
//
// Views, which only move data, go first and into every reader. If arithmetic were inlined into them
// instead, a padding after an activation would be stored rather than folded into the convolution.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// Each reader repeats a view's index arithmetic.
constexpr size_t kMaxViewOps = 60;
/// Computing so few twice is faster than a trip through memory.
constexpr size_t kMaxRepeatedOps = 24;

static bool isView(prim::MapOp map) {
  Value element = prim::yieldOf(map.getEpilogue()).getValues()[0];
  bool isFill =
      element.getParentRegion() != &map.getEpilogue() || matchPattern(element, m_Constant());
  return (isFill || element.getDefiningOp<prim::ReadOp>()) && readsIn(map).size() <= 1 &&
         countOps(map) <= kMaxViewOps && !hasChecks(map);
}

/// Whether `read` is evaluated more than `times` as often as there are elements to read.
static bool repeats(prim::ReadOp read, int64_t times = 1) {
  auto nest = cast<prim::Nest>(read->getParentOp());
  Index count = product(indicesOf(nest.getExtents()));
  if (read->getParentRegion() == &nest.getBody())
    count = count * product(indicesOf(nest.getReduction()));
  return !(product(shapeOf(read.getSource())) * times - count).isNonNegative();
}

/// Whether `read` walks through memory, or stands still, as `index` grows.
static bool streams(prim::ReadOp read, Value index) {
  std::optional<Index> stride = positionOf(read).strideOf(index);
  return stride && (stride->is(0) || stride->is(1)) &&
         !(read.getGuard() && prim::dependsOn(read.getGuard(), index));
}

/// Whether the hot loop of a contraction or a window, which reads each element many times, is as
/// plain in `fused` as the schedules want it.
static bool staysFast(prim::Nest fused, prim::ReadOp replaced) {
  auto consumer = cast<prim::Nest>(replaced->getParentOp());
  if (replaced->getParentRegion() != &consumer.getBody() || !repeats(replaced))
    return true;
  Block &body = fused.getBody().front();
  if (auto contraction = dyn_cast<prim::ContractOp>(*fused)) {
    prim::ReadOp left = prim::leftRead(contraction);
    return !prim::dependsOn(prim::yieldOf(consumer.getBody()).getValues()[0], replaced) ||
           (left && !fused.getReduction().empty() && streams(left, body.getArguments().back()));
  }
  return fused.getExtents().empty() ||
         llvm::all_of(body.getOps<prim::ReadOp>(), [&](prim::ReadOp read) {
           return streams(read, body.getArgument(fused.getExtents().size() - 1));
         });
}

static bool mayInline(prim::MapOp producer, prim::ReadOp read, bool viewsOnly) {
  auto consumer = cast<prim::Nest>(read->getParentOp());
  if (producer.getDest() || !fitInOneKernel(producer, consumer) ||
      readsOverwritten(producer, consumer))
    return false;
  auto contraction = dyn_cast<prim::ContractOp>(*consumer);
  bool isOperand = contraction && read->getParentRegion() == &contraction.getBody();
  if (readsPanels(read))
    return false;
  if (isView(producer))
    return true;
  // So the parts of complex numbers are computed where they are interleaved.
  bool mayRunTwice = isa<prim::MapOp>(*consumer) && !consumer.getExtents().empty() &&
                     Index::of(consumer.getExtents().back()).is(2) &&
                     producer.getEpilogue().getOps<arith::DivFOp>().empty() &&
                     countOps(producer) <= kMaxRepeatedOps;
  return !viewsOnly && !isOperand && producer->getBlock() == consumer->getBlock() &&
         prim::usesThroughReshapes(producer).size() == 1 && !repeats(read, mayRunTwice ? 2 : 1);
}

static prim::Nest withInlined(prim::Nest consumer, prim::MapOp producer) {
  OpBuilder before(consumer);
  BuildScope scope(before, before.getFusedLoc({producer.getLoc(), consumer->getLoc()}));
  prim::Nest fused = beginNestLike(consumer, indicesOf(consumer.getExtents()),
                                   indicesOf(consumer.getReduction()), consumer.getDest());
  if (!consumer.getBody().empty())
    buildBody(fused, [&](Indices parallel, Indices reduced) {
      Substitution hooks(producer);
      return Replay(consumer.getBody(), joined(parallel, reduced), {}, hooks).terms();
    });
  buildEpilogue(fused, [&](Indices parallel, const Expr &total) {
    Substitution hooks(producer);
    return Replay(consumer.getEpilogue(), parallel, total, hooks).result();
  });
  return fused;
}

namespace {

/// The nests to work on, which are replaced and erased along the way.
class Inliner {
public:
  explicit Inliner(ArrayRef<Operation *> consumers) {
    for (Operation *op : consumers) {
      if (auto nest = dyn_cast<prim::Nest>(op)) {
        places[op] = nests.size();
        nests.push_back(nest);
      }
    }
  }

  void run(bool viewsOnly) {
    for (size_t place = 0; place < nests.size(); ++place)
      while (nests[place] && inlineOne(place, viewsOnly))
        ;
  }

private:
  bool inlineOne(size_t place, bool viewsOnly) {
    prim::Nest consumer = nests[place];
    for (prim::ReadOp read : readsIn(consumer)) {
      auto producer = prim::withoutReshapes(read.getSource()).getDefiningOp<prim::MapOp>();
      if (!producer || !mayInline(producer, read, viewsOnly))
        continue;
      prim::Nest fused = withInlined(consumer, producer);
      if (!staysFast(fused, read)) {
        fused->erase();
        continue;
      }
      forget(consumer);
      BuildScope scope(consumer);
      replaceNest(consumer, fused->getResult(0));
      nests[places[fused] = place] = fused;
      if (prim::usesThroughReshapes(producer).empty())
        forget(producer);
      eraseIfUnused(producer);
      return true;
    }
    return false;
  }

  void forget(Operation *op) {
    if (auto found = places.find(op); found != places.end()) {
      nests[found->second] = nullptr;
      places.erase(found);
    }
  }

  SmallVector<prim::Nest> nests;
  DenseMap<Operation *, size_t> places;
};

} // namespace

void tfaot::inlineProducers(ArrayRef<Operation *> consumers) {
  Inliner inliner(consumers);
  inliner.run(/*viewsOnly=*/true);
  inliner.run(/*viewsOnly=*/false);
}

static LogicalResult inlineEverywhere(ModuleOp module) {
  SmallVector<Operation *> nests;
  module.walk([&](prim::Nest nest) { nests.push_back(nest); });
  inlineProducers(nests);
  return success();
}

std::unique_ptr<Pass> tfaot::createInlineProducers() {
  return modulePass<inlineEverywhere>("inline-producers", "Compute maps where they are read");
}
