// GEMM, and convolution as an implicit GEMM, with double buffering:
//
//   fetch the first step's operands into registers
//   for each step
//     store them in one of two buffers of shared memory, and wait at a barrier
//     fetch the next step's, which arrive meanwhile
//     acc += left panel x right panel
//     in a long reduction, flush the accumulators into totals now and then
//   add up the slices' accumulators, and run the epilogue

#include "dialects/expr/Nests.h"
#include "dialects/expr/Sums.h"
#include "targets/gpu/GemmLayout.h"
#include "targets/gpu/Schedules.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;

/// Unrolled, the loads of a short formula overlap. A long one would only add code.
constexpr int64_t kMaxUnrolledEpilogue = 10;

namespace {

/// The unit of an operand that an item stages with one access.
struct Unit {
  Expr exists;
  Index slot, term;
};

class GemmSchedule {
public:
  GemmSchedule(prim::ContractOp op, const GpuKernel &kernel, const GemmLayout &layout)
      : op(op), emitter(kernel.emitter), multiplyAdd(op, kernel.dot), layout(layout),
        tile(layout.tile), axes(op), element(accumulatorType(op)),
        reduced(indicesOf(op.getReduction())),
        sides{TiledAxis{product(axes.rowShape), tile.rows.length()},
              TiledAxis{axes.columns, tile.columns.length()}},
        terms{gemmDepth(op), tile.depth},
        item(tile, layout.left.panel, layout.right.panel, element),
        memory("panels", element, layout.sharedElements) {}

  Shape grid() const { return {product(axes.batchShape), sides[0].tiles(), sides[1].tiles()}; }
  void emitTile(Indices place) const;

private:
  const Staging &stagingOf(size_t operand) const {
    return operand == 0 ? layout.left : layout.right;
  }
  SharedArray panelOf(size_t operand, const Index &step) const;
  SmallVector<Unit, 0> unitsOf(size_t operand) const;
  Expr termAt(size_t operand, Indices point, const Index &term) const;
  Expr fetchUnit(size_t operand, const Unit &unit, Indices place, const Index &step) const;
  Exprs fetch(Indices place, const Index &step, Carried otherwise) const;
  void stage(const Index &step, Carried fetched) const;
  Exprs multiply(const Index &step, Carried accumulators) const;
  Exprs flush(Carried accumulators) const;
  void emitEpilogue(Indices place, Carried accumulators) const;

  mutable prim::ContractOp op;
  Emitter &emitter;
  MultiplyAdd multiplyAdd;
  GemmLayout layout;
  Tile tile;
  ContractionAxes axes;
  Type element;
  Shape reduced;
  std::array<TiledAxis, 2> sides;
  TiledAxis terms;
  TileItem item;
  SharedArray memory;
};

} // namespace

Launch tfaot::schedule(prim::ContractOp op, codegen::GpuGemmAttr config, const GpuKernel &kernel) {
  GemmLayout layout = GemmLayout::of(op, config);
  GemmSchedule gemm(op, kernel, layout);
  kernel.forTiles(gemm.grid(), /*usesSharedMemory=*/true,
                  [&](Indices place) { gemm.emitTile(place); });
  return {layout.tile.groupSize(), {1, layout.tile.rows.length(), layout.tile.columns.length()}};
}

void GemmSchedule::emitTile(Indices place) const {
  Exprs nothing;
  for (size_t operand : {0, 1})
    nothing.append(unitsOf(operand).size(), Expr(0).to(element).splat(stagingOf(operand).grain));
  Exprs state = item.zeros();
  if (layout.compensates)
    state.append(item.zeros());
  size_t accumulators = state.size();
  state.append(fetch(place, 0, nothing));
  state = forRange(0, terms.tiles(), state, [&](const Index &step, Carried before) {
    stage(step, before.drop_front(accumulators));
    barrier();
    Exprs fetched = fetch(place, step + 1, before.drop_front(accumulators));
    Exprs after = multiply(step, before.take_front(accumulators));
    after.append(fetched);
    return after;
  });
  state.truncate(accumulators);
  if (layout.compensates)
    for (size_t sum = accumulators / 2; sum-- > 0;)
      state[sum] = state[sum] + state.pop_back_val();
  emitEpilogue(place, state);
}

SharedArray GemmSchedule::panelOf(size_t operand, const Index &step) const {
  int64_t leftSize = layout.left.panel.size();
  return memory + step % layout.buffers * (leftSize + layout.right.panel.size()) +
         (operand == 0 ? 0 : leftSize);
}

/// Neighbouring items take what is neighbouring in the tensor.
SmallVector<Unit, 0> GemmSchedule::unitsOf(size_t operand) const {
  const Staging &staging = stagingOf(operand);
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

Expr GemmSchedule::termAt(size_t operand, Indices point, const Index &term) const {
  if (!op.getQuads())
    return emitter.operand(op, operand, point, delinearize(term, reduced));
  TiledAxis bytes{product(reduced), prim::kQuad};
  Expr quad = Expr(0).to(element);
  for (int64_t byte : llvm::seq(prim::kQuad)) {
    Index own = term * prim::kQuad + byte;
    Expr value = emitter.operand(op, operand, point, delinearize(bytes.clamp(own), reduced));
    quad = quad | (select(bytes.contains(own), value & UINT8_MAX, 0) << (8 * byte));
  }
  return quad;
}

/// Rows and columns past the end are clamped, not skipped, which needs no test in each step. Their
/// accumulators are never stored. A term past the end is 0 in both operands, because 0 in one would
/// turn an infinity in the other into NaN.
Expr GemmSchedule::fetchUnit(size_t operand, const Unit &unit, Indices place,
                             const Index &step) const {
  const Staging &staging = stagingOf(operand);
  int64_t deep = staging.panel.isAlongDepth ? staging.grain : 1;
  int64_t across = staging.grain / deep;
  const TiledAxis &side = sides[operand];
  Index inTile = operand == 0 ? unit.slot : item.columnIn(unit.slot);
  TiledAxis vecs{ceilDiv(side.extent, across), side.tile / across};
  Index position = vecs.clamp(place[operand + 1] * vecs.tile + inTile / across) * across;
  Index term = step * tile.depth + unit.term;

  auto evaluate = [&] {
    return Exprs{vectorOf(llvm::map_to_vector(llvm::seq(staging.grain), [&](int64_t lane) {
      Index own = position + lane % across;
      Shape point = axes.indicesAt(place[0], operand == 0 ? own : 0, operand == 0 ? 0 : own);
      return termAt(operand, point, term + lane % deep);
    }))};
  };
  auto zeros = [&] { return Exprs{Expr(0).to(element).splat(staging.grain)}; };
  return ifElse(unit.exists & terms.contains(term), evaluate, zeros)[0];
}

Exprs GemmSchedule::fetch(Indices place, const Index &step, Carried otherwise) const {
  auto fetchAll = [&] {
    Exprs fetched;
    for (size_t operand : {0, 1})
      for (const Unit &unit : unitsOf(operand))
        fetched.push_back(fetchUnit(operand, unit, place, step));
    return fetched;
  };
  return ifElse(step < terms.tiles(), fetchAll, [&] { return Exprs(otherwise); });
}

void GemmSchedule::stage(const Index &step, Carried fetched) const {
  for (size_t operand : {0, 1}) {
    for (const Unit &unit : unitsOf(operand)) {
      const Expr &vec = fetched.consume_front();
      Index place = stagingOf(operand).panel.placeOf(unit.slot, unit.term);
      ifThen(unit.exists, [&] { panelOf(operand, step).store(place, vec); });
    }
  }
}

/// If the tile compensates, `accumulators` are the partial sums and then the totals.
Exprs GemmSchedule::multiply(const Index &step, Carried accumulators) const {
  int64_t count = tile.depth / tile.slices;
  size_t partials = layout.compensates ? accumulators.size() / 2 : accumulators.size();
  Exprs after = item.addProducts(panelOf(0, step), panelOf(1, step), item.slice * count, count,
                                 accumulators.take_front(partials), multiplyAdd);
  llvm::append_range(after, accumulators.drop_front(partials));
  if (!layout.compensates)
    return after;
  return ifElse((step + 1) % (kBlockTerms / 2 / count) == 0, [&] { return flush(after); },
                [&] { return after; });
}

Exprs GemmSchedule::flush(Carried accumulators) const {
  Exprs after(accumulators);
  size_t vecs = accumulators.size() / 2;
  for (size_t vec : llvm::seq(vecs)) {
    auto lanes = llvm::map_to_vector(llvm::seq(kVec4), [&](int64_t lane) {
      return CompensatedSum{laneOf(accumulators[vecs + vec], lane), laneOf(accumulators[vec], lane)}
          .flushed();
    });
    after[vec] = vectorOf(llvm::map_to_vector(lanes, std::mem_fn(&CompensatedSum::partial)));
    after[vecs + vec] = vectorOf(llvm::map_to_vector(lanes, std::mem_fn(&CompensatedSum::total)));
  }
  return after;
}

void GemmSchedule::emitEpilogue(Indices place, Carried accumulators) const {
  int64_t grain = (axes.columns % kVec4).is(0) ? kVec4 : 1;
  int64_t length = llvm::count_if(op.getEpilogue().getOps(),
                                  [](Operation &step) { return !prim::isIndexArithmetic(&step); });
  bool unrolls = grain == kVec4 && length <= kMaxUnrolledEpilogue;
  auto emitVectorEpilogue = [&](const Index &inRows, const Index &inColumns, Carried parts) {
    Index row = place[1] * sides[0].tile + inRows;
    Index column = place[2] * sides[1].tile + inColumns;
    Expr hasRow = sides[0].contains(row);
    ifThen(hasRow & sides[1].contains(column), [&] {
      Expr total = std::accumulate(parts.begin() + 1, parts.end(), parts.front());
      for (int64_t lane = 0; lane < grain; ++lane)
        emitter.emitEpilogue(op, axes.indicesAt(place[0], row, column + lane), laneOf(total, lane));
    });
  };
  item.exchange(accumulators, memory, layout.sharedElements, grain, unrolls, emitVectorEpilogue);
}
