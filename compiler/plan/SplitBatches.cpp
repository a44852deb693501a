// Takes a batch through a run of layers an image at a time, in a loop on the host, where it is the
// activations rather than the weights that would overflow the cache. Threads still share each
// image.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/PartBuilder.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/expr/Control.h"
#include "dialects/support/Elements.h"
#include "dialects/support/SimplePass.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// The traffic that is as dear as launching a kernel for one more image.
constexpr double kLaunchBytes = 256 << 10;
/// A step takes as many images as keep its largest tensor within this, and at least one.
constexpr int64_t kStepBytes = 1 << 20;

namespace {

/// Neighbouring nests whose first axis is the same batch, and which keep its images apart.
class Run {
public:
  bool accepts(prim::Nest nest) const;
  bool makes(Value tensor) const {
    return nests.contains(prim::withoutReshapes(tensor).getDefiningOp());
  }
  void split() const;

  SetVector<Operation *> nests;

private:
  Operation *lastWriter(Operation *nest) const;
  bool isNeededOutside(prim::Nest first) const;
  Index imagesPerStep() const;
  Exprs buildStep(const Index &first, const Index &images, ArrayRef<prim::Nest> kept,
                  Carried buffers) const;
};

} // namespace

static Index batchOf(prim::Nest nest) { return Index::of(nest.getExtents().front()); }

static Shape withBatch(const Index &batch, Indices shape) {
  return joined(batch, shape.drop_front());
}

static double imageBytes(Operation *nest) {
  return estimateBytes(withBatch(1, indicesOf(cast<prim::Nest>(nest).getExtents())),
                       nest->getResult(0));
}

/// The run's last to write the buffer that `nest` writes.
Operation *Run::lastWriter(Operation *nest) const {
  auto next =
      llvm::find_if(nest->getUsers(), [&](Operation *user) { return nests.contains(user); });
  return next == nest->user_end() ? nest : lastWriter(*next);
}

/// Such panels are laid out for a group, which then keeps the product in the cache.
static bool readsFreshPanels(prim::Nest nest) {
  auto contraction = dyn_cast<prim::ContractOp>(*nest);
  auto panels = contraction && contraction.getPacked()
                    ? prim::rightRead(contraction).getSource().getDefiningOp<prim::MapOp>()
                    : nullptr;
  return panels && panels->getBlock() == nest->getBlock();
}

bool Run::accepts(prim::Nest nest) const {
  if (readsFreshPanels(nest))
    return false;
  Shape shape = shapeOf(nest->getResult(0));
  if (nest.getExtents().size() < 2 || shape.empty() || (1 - batchOf(nest)).isNonNegative() ||
      !shape.front().is(batchOf(nest)) || !shape.back().constant() ||
      !placeOf(nest).front().is(parallelIndices(nest, nest.getEpilogue()).front()) ||
      (!nests.empty() && !batchOf(nest).is(batchOf(cast<prim::Nest>(nests.front())))))
    return false;
  // Once it is updated, the loop no longer has the tensor's earlier value.
  if (Value dest = nest.getDest(); dest && makes(dest)) {
    auto isDone = [&](OpOperand *use) {
      return use->getOwner() == nest || nests.contains(use->getOwner()->getParentOp());
    };
    if (dest != prim::withoutReshapes(dest) ||
        !llvm::all_of(prim::usesThroughReshapes(dest), isDone))
      return false;
  }
  return llvm::all_of(readsIn(nest), [&](prim::ReadOp read) {
    return !makes(read.getSource()) || indicesUnderReshapes(read).front().is(
                                           parallelIndices(nest, *read->getParentRegion()).front());
  });
}

/// Whether the whole batch is needed of the buffer that `first` is the run's first to write.
bool Run::isNeededOutside(prim::Nest first) const {
  if (first.getDest() && !first.getDest().getDefiningOp<prim::EmptyOp>())
    return true;
  return llvm::any_of(
      prim::usesThroughReshapes(lastWriter(first)->getResult(0)),
      [&](OpOperand *use) { return !nests.contains(use->getOwner()->getParentOp()); });
}

Index Run::imagesPerStep() const {
  Operation *largest = *llvm::max_element(
      nests, [](Operation *a, Operation *b) { return imageBytes(a) < imageBytes(b); });
  Value tensor = largest->getResult(0);
  Index bytes =
      product(withBatch(1, shapeOf(tensor))) * bytesPerElement(getElementTypeOrSelf(tensor));
  return max(kStepBytes / bytes, 1);
}

/// `kept` are the first writers of the `buffers` that hold the whole batch. Returns those updated.
Exprs Run::buildStep(const Index &first, const Index &images, ArrayRef<prim::Nest> kept,
                     Carried buffers) const {
  struct Written {
    Value tensor;
    /// Its place among the `buffers`, unless it holds just this step's images.
    std::optional<size_t> number;
  };
  DenseMap<Value, Written> written;
  Exprs updated(buffers);
  PartBuilder parts;
  for (auto nest : llvm::map_range(nests, llvm::CastTo<prim::Nest>)) {
    Shape shape = shapeOf(nest->getResult(0));
    Written dest = written.lookup(nest.getDest());
    if (const prim::Nest *found = llvm::find(kept, nest); found != kept.end())
      dest = {withShape(buffers[found - kept.begin()].value(), shape), found - kept.begin()};
    else if (!dest.tensor && nest.getDest())
      dest.tensor = emptyLike(nest, withBatch(images, shape));
    dest.tensor = parts.build(nest, withBatch(first, Shape(nest.getExtents().size())),
                              withBatch(images, indicesOf(nest.getExtents())), dest.tensor,
                              withBatch(dest.number ? 0 : first, Shape(shape.size())));
    written[nest->getResult(0)] = dest;
    if (dest.number)
      updated[*dest.number] = dest.tensor;
  }
  return updated;
}

void Run::split() const {
  BuildScope scope(OpBuilder(nests.back()->getNextNode()), nests.back()->getLoc());
  SmallVector<prim::Nest> kept;
  Exprs initial{Index(0)};
  for (auto nest : llvm::map_range(nests, llvm::CastTo<prim::Nest>)) {
    Value dest = nest.getDest();
    if ((dest && makes(dest)) || !isNeededOutside(nest))
      continue;
    kept.push_back(nest);
    initial.emplace_back(dest ? dest : emptyLike(nest, shapeOf(nest->getResult(0))));
  }
  Index batch = batchOf(cast<prim::Nest>(nests.front()));
  Index step = opaqueExtent(imagesPerStep());
  Exprs results = whileLoop(
      initial, [&](Carried values) { return values.front() < Expr(batch); },
      [&](Carried values) {
        Index first = opaqueExtent(Index::opaque(values.front().value()));
        Index images = step.is(1) ? step : opaqueExtent(min(batch - first, step));
        Exprs next = buildStep(first, images, kept, values.drop_front());
        next.insert(next.begin(), first + step);
        return next;
      });
  for (auto [nest, result] : llvm::zip_equal(kept, llvm::drop_begin(results))) {
    Value old = lastWriter(nest)->getResult(0);
    replaceByLater(old, withShape(result.value(), shapeOf(old)));
  }
  for (Operation *nest : llvm::reverse(nests))
    eraseIfUnused(nest->getResult(0));
}

/// The traffic that `nest` saves for each image, in bytes: its result is written and read in the
/// cache, but its weights are read again.
static double savingOf(prim::Nest nest) {
  double saving = (2 * imageBytes(nest)) - kLaunchBytes;
  for (prim::ReadOp read : readsIn(nest))
    if (!positionOf(read).uses(read->getParentRegion()->getArgument(0)))
      saving -= estimateBytes(shapeOf(read.getSource()), read.getSource());
  return saving;
}

/// Of the nests that could be split together, the stretch that saves most.
static Run bestStretchOf(const Run &run) {
  ArrayRef<Operation *> nests = run.nests.getArrayRef();
  ArrayRef<Operation *> best;
  double bestSaving = 0;
  double saving = 0;
  size_t begin = 0;
  for (auto [number, nest] : llvm::enumerate(nests)) {
    if (saving <= 0)
      std::tie(saving, begin) = std::pair(0, number);
    saving += savingOf(cast<prim::Nest>(nest));
    if (saving > bestSaving)
      std::tie(bestSaving, best) = std::pair(saving, nests.slice(begin, number + 1 - begin));
  }
  Run stretch;
  stretch.nests.insert_range(best);
  return stretch;
}

static void splitIn(Block &block) {
  std::vector<Run> runs(1);
  for (Operation &op : block) {
    // The loop will stand where the run ends, so the host's scalar work may come between.
    if (op.getNumRegions() == 0 && !isa<prim::ReadOp>(op))
      continue;
    auto nest = dyn_cast<prim::Nest>(op);
    if (!runs.back().nests.empty() && (!nest || !runs.back().accepts(nest)))
      runs.emplace_back();
    if (nest && runs.back().accepts(nest))
      runs.back().nests.insert(nest);
  }
  // Without a product there is too little work in a layer to pay for a launch with each image.
  for (const Run &run : runs)
    if (Run stretch = bestStretchOf(run);
        stretch.nests.size() > 1 && llvm::any_of(stretch.nests, llvm::IsaPred<prim::ContractOp>))
      stretch.split();
}

static LogicalResult splitBatches(ModuleOp module) {
  for (Block *block : blocksWithNests(module))
    splitIn(*block);
  return success();
}

std::unique_ptr<Pass> tfaot::createSplitBatches() {
  return modulePass<splitBatches>("split-batches", "Take large images through layers one by one");
}
