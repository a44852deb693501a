// Matrix products and convolutions, as one implicit matrix product:
//
//   fetch the first step's factors into registers
//   for each step
//     store them in one of two buffers of local memory, and wait for the group
//     fetch the next step's, which arrive meanwhile
//     sums += left panel x right panel
//     in a long sum, move them into totals now and then
//   add up the slices' sums, and finish them

#include "dialects/expr/Nests.h"
#include "dialects/expr/Sums.h"
#include "targets/gpu/ChooseTile.h"
#include "targets/gpu/Schedules.h"
#include "targets/gpu/WinogradSchedule.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

/// Unrolled, the loads of a short formula overlap. A long one would only add code.
constexpr int64_t kMaxUnrolledEpilogue = 10;

namespace {

/// The unit of a factor that an item stages in one round.
struct Unit {
  Expr exists;
  Index slot, term;
};

class ContractionSchedule {
public:
  ContractionSchedule(prim::ContractOp op, Emitter &emitter, const TileChoice &choice)
      : op(op), emitter(emitter), choice(choice), tile(choice.tile), axes(op),
        element(accumulatorType(op)), reduced(indicesOf(op.getReduction())),
        sides{TiledAxis{product(axes.rowShape), tile.rows.length()},
              TiledAxis{axes.columns, tile.columns.length()}},
        terms{product(reduced), tile.depth},
        item(tile, choice.left.panel, choice.right.panel, element),
        memory("panels", element, choice.localSize) {}

  Shape grid() const { return {product(axes.batchShape), sides[0].tiles(), sides[1].tiles()}; }
  void emitTile(Indices place) const;

private:
  const Staging &stagingOf(size_t factor) const { return factor == 0 ? choice.left : choice.right; }
  LocalArray panelOf(size_t factor, const Index &step) const;
  SmallVector<Unit, 0> unitsOf(size_t factor) const;
  Expr fetchUnit(size_t factor, const Unit &unit, Indices place, const Index &step) const;
  Exprs fetch(Indices place, const Index &step, Carried otherwise) const;
  void stage(const Index &step, Carried fetched) const;
  Exprs multiply(const Index &step, Carried sums) const;
  Exprs flush(Carried sums) const;
  void emitEpilogue(Indices place, Carried sums) const;

  mutable prim::ContractOp op;
  Emitter &emitter;
  TileChoice choice;
  Tile tile;
  ContractionAxes axes;
  Type element;
  Shape reduced;
  std::array<TiledAxis, 2> sides;
  TiledAxis terms;
  TileItem item;
  LocalArray memory;
};

} // namespace

Launch schedules::contract(prim::ContractOp op, const GpuKernel &kernel) {
  TileChoice choice = chooseTile(op, kernel);
  if (choice.tile.isWinograd)
    return scheduleWinograd(op, kernel.emitter, choice);
  ContractionSchedule schedule(op, kernel.emitter, choice);
  kernel.forTiles(schedule.grid(), /*usesLocalMemory=*/true,
                  [&](Indices place) { schedule.emitTile(place); });
  return {choice.tile.groupSize(), {1, choice.tile.rows.length(), choice.tile.columns.length()}};
}

void ContractionSchedule::emitTile(Indices place) const {
  Exprs nothing;
  for (size_t factor : {0, 1})
    nothing.append(unitsOf(factor).size(), Expr(0).to(element).splat(stagingOf(factor).grain));
  Exprs state = item.zeros();
  if (choice.compensates)
    state.append(item.zeros());
  size_t sums = state.size();
  state.append(fetch(place, 0, nothing));
  state = forRange(0, terms.tiles(), state, [&](const Index &step, Carried before) {
    stage(step, before.drop_front(sums));
    barrier();
    Exprs fetched = fetch(place, step + 1, before.drop_front(sums));
    Exprs after = multiply(step, before.take_front(sums));
    after.append(fetched);
    return after;
  });
  state.truncate(sums);
  if (choice.compensates)
    for (size_t sum = sums / 2; sum-- > 0;)
      state[sum] = state[sum] + state.pop_back_val();
  emitEpilogue(place, state);
}

LocalArray ContractionSchedule::panelOf(size_t factor, const Index &step) const {
  int64_t leftSize = choice.left.panel.size();
  return memory + step % choice.buffers * (leftSize + choice.right.panel.size()) +
         (factor == 0 ? 0 : leftSize);
}

/// Neighbouring items take what is neighbouring in the tensor.
SmallVector<Unit, 0> ContractionSchedule::unitsOf(size_t factor) const {
  const Staging &staging = stagingOf(factor);
  const Panel &panel = staging.panel;
  int64_t perRun = (panel.isAlongDepth ? panel.depth : panel.side.length()) / staging.grain;
  SmallVector<Unit, 0> units;
  for (int64_t first = 0; first < staging.units(); first += tile.groupSize()) {
    Index number = item.number + first;
    Index outer = number / perRun;
    Index inner = number % perRun * staging.grain;
    units.push_back({number < staging.units(), panel.isAlongDepth ? outer : inner,
                     panel.isAlongDepth ? inner : outer});
  }
  return units;
}

/// Rows and columns past the end are clamped, not skipped, which needs no test in each step. Their
/// sums are never stored. A term past the end is 0 in both factors, because 0 in one would turn an
/// infinity in the other into NaN.
Expr ContractionSchedule::fetchUnit(size_t factor, const Unit &unit, Indices place,
                                    const Index &step) const {
  const Staging &staging = stagingOf(factor);
  int64_t deep = staging.panel.isAlongDepth ? staging.grain : 1;
  int64_t across = staging.grain / deep;
  const TiledAxis &side = sides[factor];
  Index inTile = factor == 0 ? unit.slot : item.columnIn(unit.slot);
  TiledAxis cells{ceilDiv(side.extent, across), side.tile / across};
  Index position = cells.clamp(place[factor + 1] * cells.tile + inTile / across) * across;
  Index term = step * tile.depth + unit.term;

  auto evaluate = [&] {
    return Exprs{cellOf(llvm::map_to_vector(llvm::seq(staging.grain), [&](int64_t lane) {
      Index own = position + lane % across;
      Shape point = axes.indicesAt(place[0], factor == 0 ? own : 0, factor == 0 ? 0 : own);
      return emitter.factor(op, factor, point, delinearize(term + lane % deep, reduced));
    }))};
  };
  auto zeros = [&] { return Exprs{Expr(0).to(element).splat(staging.grain)}; };
  return ifElse(unit.exists & terms.contains(term), evaluate, zeros)[0];
}

Exprs ContractionSchedule::fetch(Indices place, const Index &step, Carried otherwise) const {
  auto fetchAll = [&] {
    Exprs fetched;
    for (size_t factor : {0, 1})
      for (const Unit &unit : unitsOf(factor))
        fetched.push_back(fetchUnit(factor, unit, place, step));
    return fetched;
  };
  return ifElse(step < terms.tiles(), fetchAll, [&] { return Exprs(otherwise); });
}

void ContractionSchedule::stage(const Index &step, Carried fetched) const {
  for (size_t factor : {0, 1}) {
    for (const Unit &unit : unitsOf(factor)) {
      const Expr &cell = fetched.consume_front();
      Index place = stagingOf(factor).panel.placeOf(unit.slot, unit.term);
      ifThen(unit.exists, [&] { panelOf(factor, step).store(place, cell); });
    }
  }
}

/// If the tile compensates, `sums` are the partial sums and then the totals.
Exprs ContractionSchedule::multiply(const Index &step, Carried sums) const {
  int64_t count = tile.depth / tile.slices;
  size_t partials = choice.compensates ? sums.size() / 2 : sums.size();
  Exprs after = item.addProducts(panelOf(0, step), panelOf(1, step), item.slice * count, count,
                                 sums.take_front(partials));
  llvm::append_range(after, sums.drop_front(partials));
  if (!choice.compensates)
    return after;
  return ifElse((step + 1) % (kBlockTerms / 2 / count) == 0, [&] { return flush(after); },
                [&] { return after; });
}

Exprs ContractionSchedule::flush(Carried sums) const {
  Exprs after(sums);
  size_t cells = sums.size() / 2;
  for (size_t cell : llvm::seq(cells)) {
    auto lanes = llvm::map_to_vector(llvm::seq(kVec4), [&](int64_t lane) {
      return CompensatedSum{laneOf(sums[cells + cell], lane), laneOf(sums[cell], lane)}.flushed();
    });
    after[cell] = cellOf(llvm::map_to_vector(lanes, std::mem_fn(&CompensatedSum::partial)));
    after[cells + cell] = cellOf(llvm::map_to_vector(lanes, std::mem_fn(&CompensatedSum::total)));
  }
  return after;
}

void ContractionSchedule::emitEpilogue(Indices place, Carried sums) const {
  int64_t grain = (axes.columns % kVec4).is(0) ? kVec4 : 1;
  int64_t length = llvm::count_if(op.getEpilogue().getOps(),
                                  [](Operation &step) { return !prim::isIndexArithmetic(&step); });
  bool unrolls = grain == kVec4 && length <= kMaxUnrolledEpilogue;
  auto finishCell = [&](const Index &inRows, const Index &inColumns, Carried parts) {
    Index row = place[1] * sides[0].tile + inRows;
    Index column = place[2] * sides[1].tile + inColumns;
    Expr hasRow = sides[0].contains(row);
    ifThen(hasRow & sides[1].contains(column), [&] {
      Expr total = std::accumulate(parts.begin() + 1, parts.end(), parts.front());
      for (int64_t lane = 0; lane < grain; ++lane)
        emitter.emitEpilogue(op, axes.indicesAt(place[0], row, column + lane), laneOf(total, lane));
    });
  };
  item.exchange(sums, memory, choice.localSize, grain, unrolls, finishCell);
}
