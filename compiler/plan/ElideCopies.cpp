// Removes the copies of pieces into a concatenation that fusion has left, because a piece has other
// readers or is a concatenation itself. The piece is then written where the copy would have put it,
// and read from there.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"
#include "targets/kernel/SizeEstimates.h"

using namespace mlir;
using namespace tfaot;

/// A piece with shorter runs of neighbouring elements would be read by gathers.
constexpr int64_t kMinRunLength = 8;
/// Bounds the proofs for one copy, since a tensor may be built in thousands of steps.
constexpr size_t kMaxWriters = 64;

/// The nests that write one buffer in turn.
using Writers = SmallVector<prim::Nest>;

static Value resultOf(prim::Nest nest) { return nest->getResult(0); }

/// All that have written `tensor`, if they start afresh and stand in `block`.
static std::optional<Writers> writersOf(Value tensor, Block *block) {
  Writers writers;
  while (tensor && !tensor.getDefiningOp<prim::EmptyOp>()) {
    auto nest = tensor.getDefiningOp<prim::Nest>();
    if (!nest || nest->getBlock() != block || writers.size() == kMaxWriters)
      return std::nullopt;
    writers.insert(writers.begin(), nest);
    tensor = nest.getDest();
  }
  if (writers.empty() || (tensor && (!tensor.hasOneUse() || tensor.getParentBlock() != block)))
    return std::nullopt;
  return writers;
}

/// The nests that go on to update `tensor`, as far as there is no choice.
static Writers laterWritersOf(Value tensor) {
  Writers writers;
  while (writers.size() < kMaxWriters) {
    auto next =
        llvm::to_vector(llvm::make_filter_range(tensor.getUsers(), llvm::IsaPred<prim::Nest>));
    if (next.size() != 1 || next.front()->getBlock() != tensor.getParentBlock())
      break;
    writers.push_back(cast<prim::Nest>(next.front()));
    tensor = resultOf(writers.back());
  }
  return writers;
}

/// How far from its own indices `copy` puts each element.
static Shape cornerOf(prim::MapOp copy) {
  return minus(placeOf(copy), parallelIndices(copy, copy.getEpilogue()));
}

/// The tensor that `map` copies whole into a box of its `dest`, if it does just that.
static Value copiedBy(prim::MapOp map) {
  prim::YieldOp yield = prim::yieldOf(map.getEpilogue());
  auto read = yield.getValues()[0].getDefiningOp<prim::ReadOp>();
  if (!map.getDest() || !read || read->getParentOp() != map || read.getGuard() || hasChecks(map))
    return nullptr;
  Value piece = prim::withoutReshapes(read.getSource());
  if (!piece.getDefiningOp<prim::Nest>())
    return nullptr;
  Shape shape = shapeOf(piece);
  Shape indices = parallelIndices(map, map.getEpilogue());
  if (!areSame(shape, indicesOf(map.getExtents())) || yield.getPlace().size() != shape.size() ||
      !areSame(indicesUnderReshapes(read), indices))
    return nullptr;
  for (const Index &offset : cornerOf(map))
    if (!isKnownBefore(offset, map))
      return nullptr;
  Index run = 1;
  Shape wholeShape = shapeOf(map);
  for (auto [own, whole] : llvm::reverse(llvm::zip_equal(shape, wholeShape))) {
    run = run * own;
    if (!own.is(whole))
      break;
  }
  return estimateForTraffic(run) >= kMinRunLength ? piece : nullptr;
}

/// Moves the host's scalar work from between two ops to before the first, so that the sizes of a
/// concatenation are known and checked when its first piece is written. Fails if a check stays.
static LogicalResult hoistScalarWork(Operation *first, Operation *last) {
  SetVector<Operation *> moved;
  for (Operation *op = first; op != last; op = op->getNextNode()) {
    bool isScalar = op->getNumRegions() == 0 && llvm::all_of(op->getOperands(), [&](Value operand) {
                      Operation *source = operand.getDefiningOp();
                      return !source || moved.contains(source) ||
                             source->getBlock() != first->getBlock() ||
                             source->isBeforeInBlock(first);
                    });
    if (isScalar && !isa<prim::ReadOp, prim::EmptyOp, prim::CallOp>(op))
      moved.insert(op);
    else if (isa<prim::CheckOp>(op))
      return failure();
  }
  for (Operation *op : moved)
    op->moveBefore(first);
  return success();
}

static bool missesBox(prim::Nest writer, Indices corner, Indices box) {
  Shape place = placeOf(writer);
  return llvm::any_of(llvm::seq(place.size()), [&](size_t axis) {
    return (corner[axis] - 1 - place[axis]).isNonNegative() ||
           (place[axis] - corner[axis] - box[axis]).isNonNegative();
  });
}

/// The reads of what `chain` makes, up to `copy`, which is its last. Nothing unless all can be
/// served from one buffer that `writers` update in turn.
static std::optional<SmallVector<prim::ReadOp>> readsAlong(const Writers &chain,
                                                           const Writers &writers) {
  SmallVector<prim::ReadOp> reads;
  for (auto [writer, next] : llvm::zip(chain, llvm::drop_begin(chain))) {
    for (OpOperand *use : prim::usesThroughReshapes(resultOf(writer))) {
      auto reader = dyn_cast<prim::Nest>(use->getOwner()->getParentOp());
      if (use->getOwner() == next || reader == chain.back())
        continue;
      // A reader that sees it in another shape would have to divide its indices.
      if (!reader || reader->getBlock() != next->getBlock() ||
          llvm::is_contained(writers, reader) ||
          !areSame(shapeOf(use->get()), shapeOf(resultOf(writer))) ||
          (next != chain.back() && !reader->isBeforeInBlock(next)))
        return std::nullopt;
      reads.push_back(cast<prim::ReadOp>(use->getOwner()));
    }
  }
  return reads;
}

/// Makes `writers` update `buffer` one after the other.
static void chainWriters(const Writers &writers, Value buffer) {
  for (prim::Nest writer : writers) {
    setDest(writer, buffer);
    buffer = resultOf(writer);
  }
}

static Value latestBefore(Operation *op, const Writers &writers) {
  return resultOf(*llvm::find_if(llvm::reverse(writers),
                                 [&](prim::Nest writer) { return writer->isBeforeInBlock(op); }));
}

static void elide(prim::MapOp copy) {
  Value copied = copiedBy(copy);
  std::optional<Writers> piece = copied ? writersOf(copied, copy->getBlock()) : std::nullopt;
  std::optional<Writers> whole = piece ? writersOf(copy, copy->getBlock()) : std::nullopt;
  if (!piece || !whole || !whole->front().getDest())
    return;
  Operation *empty = whole->front().getDest().getDefiningOp();
  Shape corner = cornerOf(copy);
  Writers writers(ArrayRef(*whole).drop_back());
  writers.append(laterWritersOf(copy));
  if (!llvm::all_of(writers,
                    [&](prim::Nest other) { return missesBox(other, corner, shapeOf(copied)); }))
    return;
  writers.append(*piece);
  llvm::sort(writers, [](prim::Nest a, prim::Nest b) { return a->isBeforeInBlock(b); });

  Writers pieceAndCopy = *piece;
  pieceAndCopy.push_back(copy);
  auto ofPiece = readsAlong(pieceAndCopy, writers);
  auto ofWhole = readsAlong(*whole, writers);
  Operation *first = piece->front();
  if (!ofPiece || !ofWhole || failed(hoistScalarWork(first, copy)) ||
      !llvm::all_of(joined(corner, llvm::map_to_vector<4>(empty->getOperands(), Index::opaque)),
                    [&](const Index &size) { return isKnownBefore(size, first); }))
    return;

  if (first->isBeforeInBlock(empty))
    empty->moveBefore(first);
  for (prim::Nest writer : *piece) {
    prim::YieldOp yield = prim::yieldOf(writer.getEpilogue());
    BuildScope scope(yield);
    yield.getPlaceMutable().assign(valuesOf(plus(placeOf(writer), corner)));
  }
  for (prim::ReadOp read : *ofPiece)
    redirect(read, latestBefore(read->getParentOp(), writers),
             plus(indicesOf(read.getIndices()), corner));
  for (prim::ReadOp read : *ofWhole)
    read.getSourceMutable().assign(latestBefore(read->getParentOp(), writers));
  copy.replaceAllUsesWith(latestBefore(copy, writers));
  copy.erase();
  chainWriters(writers, empty->getResult(0));
}

static LogicalResult elideCopies(ModuleOp module) {
  SmallVector<prim::MapOp> maps;
  module.walk([&](prim::MapOp map) { maps.push_back(map); });
  // From the last, so that nested concatenations move once, into the outermost.
  llvm::for_each(llvm::reverse(maps), elide);
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createElideCopies() {
  return modulePass<elideCopies>("elide-copies", "Keep the pieces of a concatenation inside it");
}
