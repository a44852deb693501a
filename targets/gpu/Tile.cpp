#include "targets/gpu/Tile.h"

#include "targets/gpu/GpuKernel.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;

/// Shared memory serves 32 banks of one word at a time.
constexpr int64_t kVec4sPerCycle = 8;

/// The distance between runs of `vecs` vec4s, such that any `width` neighbours from each of
/// several runs lie in different banks.
static int64_t pitchFor(int64_t vecs, int64_t width) {
  return width >= kVec4sPerCycle ? vecs : (llvm::divideCeilSigned(vecs, width) | 1) * width;
}

/// Along the depth, each vec4 of terms has a run of slots. A wave stores to a few slots of each.
static int64_t pitchOf(const Panel &panel) {
  return pitchFor(panel.side.length(),
                  std::max<int64_t>(kVec4sPerCycle / (panel.depth / kVec4), 1));
}

int64_t Panel::size() const { return depth * (isAlongDepth ? pitchOf(*this) : side.length()); }

/// The items' vec4s interleave.
static Index inVec4s(const Side &side, const Index &item, const Index &lane) {
  return (lane / kVec4 * side.items + item) * kVec4 + lane % kVec4;
}

Index Panel::slotOf(const Index &item, int64_t lane) const {
  return isAlongDepth ? item + lane * side.items : inVec4s(side, item, lane);
}

Index Panel::placeOf(const Index &slot, const Index &term) const {
  return isAlongDepth ? (term / kVec4 * pitchOf(*this) + slot) * kVec4 + term % kVec4
                      : term * side.length() + slot;
}

std::string Tile::name() const {
  return llvm::formatv("{0}{1}x{2}-{3}x{4}-{5}", isWinograd ? "winograd-" : "", rows.length(),
                       columns.length(), rows.lanes, columns.lanes, groupSize());
}

/// Each of an item's vec4s of columns goes to a plane of its own, in which the items are in order.
static int64_t planePitch(const Tile &tile, int64_t rowLanes) {
  return pitchFor(rowLanes * tile.rows.items * tile.columns.items, tile.columns.items);
}

int64_t Tile::exchangeSize(int64_t rowLanes) const {
  return slices * columns.lanes * planePitch(*this, rowLanes);
}

TileItem::TileItem(const Tile &tile, const Panel &left, const Panel &right, Type element)
    : number(itemNumber(tile.groupSize())), slice(number / (tile.rows.items * tile.columns.items)),
      tile(tile), left(left), right(right), element(element),
      rowItem(number / tile.columns.items % tile.rows.items),
      columnItem(number % tile.columns.items) {}

Exprs TileItem::zeros() const {
  return Exprs(tile.rows.lanes * tile.columns.lanes / kVec4, Expr(0).to(element).splat(kVec4));
}

Index TileItem::rowOf(const Index &item, const Index &lane) const {
  return left.isAlongDepth ? lane * tile.rows.items + item : inVec4s(tile.rows, item, lane);
}

Index TileItem::columnIn(const Index &slot) const {
  const Side &side = tile.columns;
  return right.isAlongDepth ? inVec4s(side, slot % side.items, slot / side.items) : slot;
}

Exprs TileItem::addProducts(const SharedArray &leftMemory, const SharedArray &rightMemory,
                            const Index &first, int64_t count, Carried accumulators,
                            const MultiplyAdd &multiplyAdd) const {
  return forUnrolled(count / kVec4, accumulators, [&](const Index &chunk, Carried before) {
    Exprs after(before);
    for (int64_t lane = 0; lane < kVec4; ++lane) {
      Index term = first + chunk * kVec4 + lane;
      // A vec4 is loaded for each of its elements here, and once when the repeats are gone.
      auto elementAt = [](const SharedArray &vecs, const Index &place) {
        int64_t offset = (place % kVec4).constantTerm();
        return laneOf(vecs.load(place - offset, kVec4), offset);
      };
      auto rightPlace = [&](int64_t column) {
        return right.placeOf(right.slotOf(columnItem, column), term);
      };
      Exprs columns;
      for (int64_t column = 0; column < tile.columns.lanes; column += kVec4) {
        auto gather = [&](int64_t next) {
          return elementAt(rightMemory, rightPlace(column + next));
        };
        columns.push_back(right.isAlongDepth
                              ? vectorOf(llvm::map_to_vector(llvm::seq(kVec4), gather))
                              : rightMemory.load(rightPlace(column), kVec4));
      }
      for (int64_t step : llvm::seq(multiplyAdd.steps())) {
        Expr *sum = after.begin();
        for (int64_t row = 0; row < tile.rows.lanes; ++row) {
          Expr operand = elementAt(leftMemory, left.placeOf(left.slotOf(rowItem, row), term));
          for (const Expr &vec : columns) {
            *sum = multiplyAdd(operand, vec, *sum, step);
            ++sum;
          }
        }
      }
    }
    return after;
  });
}

Exprs TileItem::addToRows(Carried accumulators, function_ref<Expr(const Index &)> addend) const {
  Exprs after;
  for (int64_t lane : llvm::seq(tile.rows.lanes)) {
    Expr own = addend(rowOf(rowItem, lane));
    for (int64_t column = 0; column < tile.columns.lanes; column += kVec4)
      after.push_back(accumulators.consume_front() + own);
  }
  return after;
}

void TileItem::exchange(Carried accumulators, const SharedArray &memory, int64_t capacity,
                        int64_t grain, bool unrolls, Epilogue epilogue) const {
  int64_t passes = 1;
  while (tile.exchangeSize(llvm::divideCeilSigned(tile.rows.lanes, passes)) > capacity)
    ++passes;
  int64_t lanesPerPass = llvm::divideCeilSigned(tile.rows.lanes, passes);
  int64_t planes = tile.columns.lanes / kVec4;
  auto placeOf = [&](const Index &ownSlice, const Index &slot, const Index &plane,
                     const Index &item) {
    Index vec = (ownSlice * planes + plane) * planePitch(tile, lanesPerPass);
    return (vec + slot * tile.columns.items + item) * kVec4;
  };

  for (int64_t first = 0; first < tile.rows.lanes; first += lanesPerPass) {
    int64_t lanes = std::min(lanesPerPass, tile.rows.lanes - first);
    barrier();
    for (int64_t lane = 0; lane < lanes; ++lane)
      for (int64_t plane = 0; plane < planes; ++plane)
        memory.store(placeOf(slice, rowItem + lane * tile.rows.items, plane, columnItem),
                     accumulators[((first + lane) * planes) + plane]);
    barrier();

    int64_t perRow = tile.columns.length() / grain;
    TiledAxis results{lanes * tile.rows.items * perRow, tile.groupSize()};
    auto emitIteration = [&](const Index &iteration, Carried) {
      Index result = iteration * results.tile + number;
      Index slot = result / perRow;
      Index column = result % perRow * grain;
      Index vec = column / kVec4;
      ifThen(results.contains(result), [&] {
        Exprs parts = llvm::map_to_vector(llvm::seq(tile.slices), [&](int64_t each) {
          Index place = placeOf(each, slot, vec / tile.columns.items, vec % tile.columns.items);
          return memory.load(place + column % kVec4, grain);
        });
        epilogue(rowOf(slot % tile.rows.items, slot / tile.rows.items + first), column, parts);
      });
      return Exprs();
    };
    if (unrolls)
      forUnrolled(results.tiles().constantTerm(), {}, emitIteration);
    else
      forRange(0, results.tiles(), {}, emitIteration);
  }
}
