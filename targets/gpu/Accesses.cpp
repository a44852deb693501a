#include "targets/gpu/Accesses.h"

#include "dialects/expr/Nests.h"
#include "targets/gpu/WorkGroup.h"

#include <map>

using namespace mlir;
using namespace tfaot;

Expr GpuEmitter::read(const Access &access) {
  return readFlat({access.source, {access.indices.front().recombine()}, access.guard, access.fill});
}

void GpuEmitter::write(Value tensor, const Index &place, const Expr &element) {
  create<prim::StoreOp>(element.to(getElementTypeOrSelf(tensor)).value(), tensor, place.value());
}

static int loopsAround(Value value) {
  int loops = 0;
  for (Operation *op = value.getParentRegion()->getParentOp(); op; op = op->getParentOp())
    loops += isa<LoopLikeOpInterface>(op) ? 1 : 0;
  return loops;
}

Shape tfaot::partsOf(const Index &offset) {
  std::map<int, Index> byLoops;
  for (const Index::Term &term : offset.terms()) {
    int loops = 0;
    Index(term).anyLeaf([&](Value leaf) {
      loops = std::max(loops, loopsAround(leaf));
      return false;
    });
    byLoops[loops] += Index(term);
  }
  Shape parts(llvm::make_second_range(byLoops));
  if (offset.constantTerm() != 0)
    parts.push_back(offset.constantTerm());
  return parts;
}

namespace {

/// The accesses of one block that differ only by a constant distance.
struct Neighbours {
  Value tensor, guard, fill;
  bool areStores;
  Index base;
  std::multimap<int64_t, Operation *> byDistance;
};

} // namespace

static std::vector<Neighbours> neighboursIn(Block &block) {
  std::vector<Neighbours> all;
  auto add = [&](Operation *op, Neighbours own) {
    int64_t distance = own.base.constantTerm();
    own.base += -distance;
    auto known = llvm::find_if(all, [&](const Neighbours &other) {
      return other.tensor == own.tensor && other.guard == own.guard && other.fill == own.fill &&
             other.areStores == own.areStores && other.base.is(own.base);
    });
    (known == all.end() ? all.emplace_back(own) : *known).byDistance.emplace(distance, op);
  };
  for (Operation &op : block) {
    if (auto read = dyn_cast<prim::ReadOp>(op))
      add(read, {read.getSource(), read.getGuard(), read.getFill(), false, positionOf(read)});
    else if (auto store = dyn_cast<prim::StoreOp>(op))
      add(store, {store.getBuffer(), {}, {}, true, Index::of(store.getIndices().front())});
  }
  return all;
}

/// Takes the longest aligned run from the front. A tensor starts on a vec4.
static SmallVector<Operation *, kVec4> takeRun(Neighbours &group) {
  auto &left = group.byDistance;
  int64_t first = left.begin()->first;
  auto isRun = [&](int64_t lanes) {
    return ((group.base + first) % lanes).is(0) &&
           llvm::all_of(llvm::seq(lanes), [&](int64_t lane) { return left.count(first + lane); });
  };
  int64_t lanes = kVec4;
  while (!isRun(lanes))
    lanes /= 2;
  return llvm::map_to_vector<kVec4>(llvm::seq(lanes), [&](int64_t lane) {
    return left.extract(left.lower_bound(first + lane)).mapped();
  });
}

/// A load moves up to the first of its run, and a store down to the last. No item reads what it
/// has stored.
static void lowerRun(const Neighbours &group, const Index &place, ArrayRef<Operation *> run,
                     IRMapping &loaded) {
  auto [first, last] = std::minmax_element(
      run.begin(), run.end(), [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  BuildScope scope(group.areStores ? *last : *first);
  Pointer memory = pointerTo(group.tensor);
  for (const Index &part : partsOf(place))
    memory = memory + part;
  int64_t lanes = std::ssize(run);
  if (group.areStores) {
    Expr vec = vectorOf(llvm::map_to_vector(
        run, [](Operation *store) { return Expr(cast<prim::StoreOp>(store).getValue()); }));
    memory.storeAligned(vec);
  } else {
    Expr vec = ifElse(
        group.guard ? Expr(group.guard) : boolean(true),
        [&] { return Exprs{memory.loadAligned(lanes)}; },
        [&] { return Exprs{Expr(group.fill).splat(lanes)}; })[0];
    for (auto [lane, read] : llvm::enumerate(run))
      loaded.map(read->getResult(0), laneOf(vec, lane).value());
  }
}

void tfaot::lowerAccesses(ModuleOp scheduled) {
  SmallVector<Block *> blocks;
  scheduled.walk([&](Block *block) { blocks.push_back(block); });
  // One read may be another's index or fill, so all are replaced only once each is loaded.
  SmallVector<Operation *> lowered;
  IRMapping loaded;
  for (Block *block : blocks) {
    for (Neighbours &group : neighboursIn(*block)) {
      while (!group.byDistance.empty()) {
        Index place = group.base + group.byDistance.begin()->first;
        SmallVector<Operation *, kVec4> run = takeRun(group);
        lowerRun(group, place, run, loaded);
        lowered.append(run);
      }
    }
  }
  for (Operation *access : lowered) {
    for (Value element : access->getResults())
      element.replaceAllUsesWith(loaded.lookup(element));
    access->erase();
  }
}

static Run runOf(const Index &place, Value index, const Index &extent) {
  auto at = [&](int64_t lane) {
    return place.substitute(index, Index::opaque(index) * kVec4 + lane);
  };
  Index first = at(0);
  if ((extent % kVec4).is(0) && (first % kVec4).is(0) && at(kVec4 - 1).is(first + (kVec4 - 1)))
    return Run::Wide;
  std::optional<Index> stride = place.strideOf(index);
  return at(1).is(first + 1) || (stride && stride->is(-1)) ? Run::Narrow : Run::None;
}

Run tfaot::runOfTerm(prim::Nest nest, size_t term, size_t axis) {
  Region &body = nest.getBody();
  Value yielded = prim::yieldOf(body).getValues()[term];
  Index extent = joined(indicesOf(nest.getExtents()), indicesOf(nest.getReduction()))[axis];
  Run run = Run::None;
  for (prim::ReadOp read : body.getOps<prim::ReadOp>())
    if (prim::dependsOn(yielded, read))
      run = std::max(run, runOf(positionOf(read), body.getArgument(axis), extent));
  return run;
}

Run tfaot::runOfNest(prim::Nest nest, size_t axis) {
  Index extent = Index::of(nest.getExtents()[axis]);
  Run run = Run::None;
  auto add = [&](const Index &place, Region &region) {
    run = std::max(run, runOf(place, region.getArgument(axis), extent));
  };
  nest->walk([&](prim::ReadOp read) { add(positionOf(read), *read->getParentRegion()); });
  add(Index::of(prim::yieldOf(nest.getEpilogue()).getPlace().front()), nest.getEpilogue());
  return run;
}
