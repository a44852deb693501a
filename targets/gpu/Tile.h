// The tile of a contraction that one work-group computes, and how it lies in shared memory.

#pragma once

#include "targets/gpu/Accesses.h"
#include "targets/gpu/MultiplyAdd.h"
#include "targets/gpu/SharedMemory.h"

namespace tfaot {

/// An item compensates a longer sum, whatever that costs in registers.
constexpr int64_t kMaxPlainTerms = 4096;

/// One side of a tile: `items` work-items, each with `lanes` rows or columns.
struct Side {
  int64_t items, lanes;
  int64_t length() const { return items * lanes; }
};

/// One operand's part of a step, in shared memory. A vec4 holds what is neighbouring in the tensor,
/// so nothing is transposed on the way. The items of a wave touch neighbouring vec4s whether they
/// store or load, so there are no bank conflicts.
struct Panel {
  Side side;
  int64_t depth;
  /// Whether a vec4 has several terms of one row or column, or one term of several.
  bool isAlongDepth;

  int64_t size() const;
  /// Rows or columns lie in slots, in an order that makes the items' loads neighbours.
  Index slotOf(const Index &item, int64_t lane) const;
  Index placeOf(const Index &slot, const Index &term) const;
};

/// A group has `slices` sets of `rows.items` by `columns.items` work-items. Each set keeps
/// accumulators for the whole tile in its registers: over its share of a step's terms, or else for
/// its own point of Winograd's algorithm.
struct Tile {
  Side rows, columns;
  int64_t slices;
  /// The terms in a step.
  int64_t depth;
  bool isWinograd = false;

  int64_t groupSize() const { return rows.items * columns.items * slices; }
  /// As in --gpu-tile.
  std::string name() const;
  /// The shared memory that `exchange` needs, in elements, to shuffle so many rows of each item at
  /// once.
  int64_t exchangeSize(int64_t rowLanes) const;
};

/// One work-item's view of a tile. Its accumulators are vec4s of columns, row by row.
class TileItem {
public:
  TileItem(const Tile &tile, const Panel &left, const Panel &right, mlir::Type element);

  Exprs zeros() const;
  /// Adds the products of `count` terms, from `first` on.
  Exprs addProducts(const SharedArray &leftMemory, const SharedArray &rightMemory,
                    const Index &first, int64_t count, Carried accumulators,
                    const MultiplyAdd &multiplyAdd = {}) const;
  /// Adds something to all accumulators of each row of the tile.
  Exprs addToRows(Carried accumulators, llvm::function_ref<Expr(const Index &row)> addend) const;
  /// The column of the tile that lies in a slot of the right panel. A row's slot is the row.
  Index columnIn(const Index &slot) const;

  /// Takes a row and a first column of the tile, and each slice's accumulators for `grain` columns
  /// there.
  using Epilogue =
      llvm::function_ref<void(const Index &row, const Index &column, Carried accumulators)>;
  /// Shuffles the accumulators through `capacity` elements of shared memory, so that neighbouring
  /// items run the epilogue on neighbouring columns.
  void exchange(Carried accumulators, const SharedArray &memory, int64_t capacity, int64_t grain,
                bool unrolls, Epilogue epilogue) const;

  Index number, slice;

private:
  Index rowOf(const Index &item, const Index &lane) const;

  Tile tile;
  Panel left, right;
  mlir::Type element;
  Index rowItem, columnItem;
};

} // namespace tfaot
