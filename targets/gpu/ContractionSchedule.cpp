// Matrix products and convolutions, as one implicit matrix product. A group computes a tile of the
// result. It walks the reduction in steps, and at each it evaluates the two factors once into local
// memory, from where each item updates a small tile of sums in its registers.

#include "dialects/expr/Nests.h"
#include "dialects/prim/Kernel.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/Schedules.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::schedules;

/// An item's rows, and its columns. Four floats are the widest load from local memory, and two sets
/// of 4 x 4 sums leave registers for several waves.
constexpr int64_t kMostLanes = 4;
/// Terms in a step. Fewer would spend the time at barriers, and more on local memory.
constexpr int64_t kLeastDepth = 8;
constexpr int64_t kMostDepth = 16;
/// The rows of a tile where they are just one open dimension, which is most often a small batch.
constexpr int64_t kBatchRows = 16;
/// The longer side of a tile whose other side is short. Local memory bounds it.
constexpr int64_t kLongestSide = 256;

namespace {

/// One side of a tile: `items` work-items, each with `lanes` rows or columns.
struct Side {
  int64_t items, lanes;
  int64_t length() const { return items * lanes; }
};

struct Tiling {
  Side rows, columns;
  int64_t depth;
  int64_t groupSize() const { return rows.items * columns.items; }
};

/// One factor, as a group sees it. A cell of `cells` holds one item's lanes at one depth.
struct Panel {
  size_t factor;
  Side side;
  TiledAxis axis;
  /// Where the group's tile starts on `axis`.
  Index first;
  /// Whether neighbouring items fill cells at neighbouring depths, or at one depth.
  bool fillsAlongDepth;
  /// Cells from one depth to the next.
  int64_t pitch;
  LocalArray cells;

  /// The items' lanes interleave, so that neighbouring items touch neighbouring elements.
  Index position(const Index &item, const Index &lane) const {
    return first + lane * side.items + item;
  }
  Index cell(const Index &depth, const Index &item) const { return depth * pitch + item; }
};

class Contraction {
public:
  Contraction(prim::ContractOp op, Emitter &emitter, const Tiling &tiling)
      : op(op), emitter(emitter), tiling(tiling), axes(op), element(accumulatorType(op)),
        reduced(indicesOf(op.getReduction())), terms{product(reduced), tiling.depth},
        item(itemNumber(tiling.groupSize())), rowItem(item / tiling.columns.items),
        columnItem(item % tiling.columns.items) {}

  void emit();

private:
  Panel makePanel(size_t factor, Side side, const TiledAxis &axis, const Index &tile);
  void fill(const Panel &panel, const Index &step);
  Expr evaluateCell(const Panel &panel, const Index &owner, const Index &term);
  Exprs addProducts(const Panel &left, const Panel &right, Carried sums);
  void finish(const Panel &left, const Panel &right, Carried sums);
  Exprs zeros() const {
    return Exprs(tiling.rows.lanes, Expr(0).to(element).splat(tiling.columns.lanes));
  }

  prim::ContractOp op;
  Emitter &emitter;
  Tiling tiling;
  ContractionAxes axes;
  Type element;
  Shape reduced;
  TiledAxis terms;
  Index item, rowItem, columnItem, batch;
};

} // namespace

static bool isOneOpenDimension(const Index &extent) {
  ArrayRef<Index::Term> terms = extent.terms();
  return terms.size() == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1;
}

/// The tile of a group of at most `items`: square, unless the result is narrower than that.
static std::pair<Side, Side> chooseSides(const Index &rows, const Index &columns, int64_t items,
                                         int64_t waveSize) {
  auto side = [](const Index &extent, int64_t mostItems) {
    int64_t length = coverOf(extent, std::min(mostItems * kMostLanes, kLongestSide));
    int64_t lanes = std::min(length, kMostLanes);
    return Side{length / lanes, lanes};
  };
  Side across = side(columns, int64_t{1} << (llvm::Log2_64(items) / 2));
  Side down = side(isOneOpenDimension(rows) ? kBatchRows : rows, items / across.items);
  // A small tile is spread over more items, until they fill a wave.
  while (down.items * across.items < waveSize && down.lanes * across.lanes > 1) {
    Side &wider = down.lanes >= across.lanes ? down : across;
    wider = {wider.items * 2, wider.lanes / 2};
  }
  return {down, across};
}

static Tiling chooseTiling(prim::ContractOp op, const GpuTarget &target) {
  Shape extents = launchExtents(op);
  auto sidesFor = [&](int64_t items) {
    return chooseSides(extents[1], extents[2], items, target.waveSize);
  };
  auto [rows, columns] = sidesFor(target.groupSize);
  Index groups =
      extents[0] * ceilDiv(extents[1], rows.length()) * ceilDiv(extents[2], columns.length());
  // Half the side makes four times the groups.
  if (groups.constant().value_or(target.computeUnits) < target.computeUnits)
    std::tie(rows, columns) = sidesFor(std::max(target.groupSize / 4, target.waveSize));

  // At this depth each item of a square group fills one cell of each panel.
  int64_t depth = std::clamp(std::min(rows.items, columns.items), kLeastDepth, kMostDepth);
  int64_t bytesPerDepth = (rows.length() + rows.lanes + columns.length() + columns.lanes) *
                          bytesPerElement(accumulatorType(op));
  while (depth * bytesPerDepth > target.localBytes)
    depth /= 2;
  return {rows, columns, coverOf(product(indicesOf(op.getReduction())), depth)};
}

Launch schedules::contract(prim::ContractOp op, Emitter &emitter, const GpuTarget &target) {
  Tiling tiling = chooseTiling(op, target);
  Contraction(op, emitter, tiling).emit();
  return {tiling.groupSize(), {1, tiling.rows.length(), tiling.columns.length()}};
}

void Contraction::emit() {
  TiledAxis rows{product(axes.rowShape), tiling.rows.length()};
  TiledAxis columns{axes.columns, tiling.columns.length()};
  Shape tile =
      delinearize(groupNumber(), {product(axes.batchShape), rows.tiles(), columns.tiles()});
  batch = tile[0];
  Panel left = makePanel(0, tiling.rows, rows, tile[1]);
  Panel right = makePanel(1, tiling.columns, columns, tile[2]);
  Expr hasRows = rows.contains(left.position(rowItem, 0));

  Exprs totals = forRange(0, terms.tiles(), zeros(), [&](const Index &step, Carried sums) {
    fill(left, step);
    fill(right, step);
    barrier();
    Exprs next = ifElse(
        hasRows, [&] { return addProducts(left, right, sums); }, [&] { return Exprs(sums); });
    barrier();
    return next;
  });
  finish(left, right, totals);
}

Panel Contraction::makePanel(size_t factor, Side side, const TiledAxis &axis, const Index &tile) {
  // Unless it is seen to be transposed, a factor is taken to be a row-major matrix.
  bool isLeft = factor == 0;
  bool alongDepth = isContiguous(op, factor, op.getBody().getNumArguments() - 1);
  if (isLeft && !alongDepth)
    alongDepth = axes.rowAxes.empty() || !isContiguous(op, factor, axes.rowAxes.back());
  // The extra cell puts the items that fill neighbouring depths on different banks.
  int64_t pitch = side.items + (alongDepth ? 1 : 0);
  LocalArray cells(isLeft ? "left" : "right", withLanes(element, side.lanes), pitch * tiling.depth);
  return {factor, side, axis, tile * side.length(), alongDepth, pitch, cells};
}

void Contraction::fill(const Panel &panel, const Index &step) {
  TiledAxis cells{panel.side.items * tiling.depth, tiling.groupSize()};
  forRange(0, cells.tiles(), [&](const Index &round) {
    Index number = round * cells.tile + item;
    Index depth = panel.fillsAlongDepth ? number % tiling.depth : number / panel.side.items;
    Index owner = panel.fillsAlongDepth ? number / tiling.depth : number % panel.side.items;
    ifThen(cells.contains(number), [&] {
      panel.cells.store(panel.cell(depth, owner),
                        evaluateCell(panel, owner, step * tiling.depth + depth));
    });
  });
}

/// Positions past the end are clamped, not skipped, so that what does not change from step to step
/// can be hoisted. Their sums are never stored. A term past the end is 0 in both factors, because
/// 0 in one would turn an infinity in the other into NaN.
Expr Contraction::evaluateCell(const Panel &panel, const Index &owner, const Index &term) {
  Shape place = delinearize(terms.clamp(term), reduced);
  Exprs lanes;
  for (int64_t lane = 0; lane < panel.side.lanes; ++lane) {
    Index position = panel.axis.clamp(panel.position(owner, lane));
    Shape point =
        panel.factor == 0 ? axes.indicesAt(batch, position, 0) : axes.indicesAt(batch, 0, position);
    lanes.push_back(emitter.factor(op, panel.factor, point, place));
  }
  Expr cell = lanes.front();
  if (lanes.size() > 1)
    cell = create<vector::FromElementsOp>(withLanes(element, panel.side.lanes), valuesOf(lanes))
               .getResult();
  return select(terms.contains(term), cell, 0);
}

static Expr laneOf(const Expr &cell, int64_t lane) {
  return cell.isVector() ? Expr(createOrFold<vector::ExtractOp>(cell.value(), lane)) : cell;
}

/// A step's products are summed apart and then added, so that rounding errors grow with the number
/// of steps and not of terms.
Exprs Contraction::addProducts(const Panel &left, const Panel &right, Carried sums) {
  Exprs added = forUnrolled(tiling.depth, zeros(), [&](const Index &depth, Carried partial) {
    Expr column = left.cells.load(left.cell(depth, rowItem));
    Expr row = right.cells.load(right.cell(depth, columnItem));
    Exprs next;
    for (auto [lane, sum] : llvm::enumerate(partial))
      next.push_back(mulAdd(laneOf(column, lane), row, sum));
    return next;
  });
  for (auto [partial, sum] : llvm::zip_equal(added, sums))
    partial = sum + partial;
  return added;
}

/// A loop over the rows keeps the copies of the fused formula few. Registers cannot be indexed, so
/// each round takes the first row and rotates the others up.
void Contraction::finish(const Panel &left, const Panel &right, Carried sums) {
  forRange(0, tiling.rows.lanes, sums, [&](const Index &rowLane, Carried waiting) {
    Index row = left.position(rowItem, rowLane);
    ifThen(left.axis.contains(row), [&] {
      for (int64_t lane = 0; lane < tiling.columns.lanes; ++lane) {
        Index column = right.position(columnItem, lane);
        ifThen(right.axis.contains(column), [&] {
          emitter.finish(op, axes.indicesAt(batch, row, column), laneOf(waiting.front(), lane));
        });
      }
    });
    Exprs rotated(waiting);
    std::rotate(rotated.begin(), rotated.begin() + 1, rotated.end());
    return rotated;
  });
}
