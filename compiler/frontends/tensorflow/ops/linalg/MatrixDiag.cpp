// Ops that make, take or replace diagonals. From V2 on they take a run of diagonals, packed as rows
// of one length from the highest down.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Expr isOnDiagonal(Indices i) { return i.back() == i.drop_back().back(); }

/// The shape of the diagonals of a batch of matrices.
static Shape diagonalShape(const Tensor &x) {
  return joined(x.shape().drop_back(2), min(x.dim(-2), x.dim(-1)));
}

/// `number` is by how much the column exceeds the row.
static Tensor withDiagonal(const Tensor &x, const Tensor &diagonal, int64_t number) {
  return mapInto(x, diagonal.shape(), [&](Indices i) {
    Shape place{i.back() - std::min<int64_t>(number, 0), i.back() + std::max<int64_t>(number, 0)};
    return Placed{diagonal(i), joined(i.drop_back(), place)};
  });
}

static Results matrixDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  return map(joined(x.shape(), x.dim(-1)),
             [&](Indices i) { return select(isOnDiagonal(i), x(i.drop_back()), 0); });
}

static Results matrixDiagPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  return map(diagonalShape(x), [&](Indices i) { return x(joined(i, i.back())); });
}

static Results matrixSetDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  const Tensor &diagonal = node.input(1);
  node.requireSameType(x, diagonal);
  unifyShapes(node, diagonalShape(x), diagonal.shape(),
              "the dimensions of the old diagonal and the new");
  return withDiagonal(x, diagonal, 0);
}

static Results tensorDiag(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1, Takes::Numbers);
  return map(joined(x.shape(), x.shape()), [&](Indices i) {
    Indices row = i.take_front(x.rank());
    Indices column = i.take_back(x.rank());
    return select(linearize(row, x.shape()) == linearize(column, x.shape()), x(row), 0);
  });
}

static Results tensorDiagPart(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2, Takes::Numbers);
  Shape shape = unifyShapes(node, x.shape().take_front(x.rank() / 2),
                            x.shape().drop_front(x.rank() / 2), "the two halves of its shape");
  return map(shape, [&](Indices i) { return x(joined(i, i)); });
}

namespace {

/// Diagonal `d` is where the column less the row is `d`.
struct DiagonalBand {
  DiagonalBand(const Node &node, size_t input, bool canAlign) {
    SmallVector<int64_t> ends = node.integers(input);
    if (ends.empty() || ends.size() > 2 || ends.front() > ends.back())
      node.refuse("k must be one diagonal, or the lowest and the highest");
    low = ends.front();
    high = ends.back();
    StringRef align =
        node.choiceAttr("align", {"RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT"});
    upperEndsRight = canAlign && align.starts_with("RIGHT");
    lowerEndsRight = canAlign && align.ends_with("RIGHT");
  }

  void setMatrix(const Node &node, Indices shape) {
    rows = shape.drop_back().back();
    columns = shape.back();
    for (int64_t end : {low, high})
      node.require(boolean(end == 0) | ((-rows < end) & (end < columns)),
                   "a matrix of {0} by {1} has no diagonal " + Twine(end), {rows, columns});
  }

  Index longest() const {
    return asExtent(min(rows + min(Index(high), 0), columns - max(Index(low), 0)));
  }
  /// A single diagonal has no axis to count it.
  Shape packed(const Index &number, const Index &position) const {
    return low == high ? Shape{position} : Shape{number, position};
  }
  Shape packedShape() const { return packed(high - low + 1, longest()); }

  /// How much filling comes before diagonal `d` in its row.
  Index indent(const Index &d) const {
    Index spare = longest() - min(rows + min(d, 0), columns - max(d, 0));
    return spare * ((upperEndsRight ? 1 : 0) * oneIfPositive(d) +
                    (lowerEndsRight ? 1 : 0) * oneIfNegative(d));
  }

  /// The element of a batch of matrices that has these diagonals, and is `other` elsewhere.
  Expr unpack(const Tensor &diagonals, Indices i, const Expr &other) const {
    const Index &row = i.drop_back().back();
    Index d = i.back() - row;
    Expr isInside = (d >= low) & (d <= high);
    Shape at = joined(i.drop_back(2), packed(high - d, min(row, i.back()) + indent(d)));
    return select(isInside, diagonals.readIf(isInside, at, 0), other);
  }

  int64_t low, high;
  bool upperEndsRight, lowerEndsRight;
  Index rows, columns;
};

} // namespace

/// A size of -1 is the least that fits, and if both are, the matrices are square.
static Results makeBanded(const Node &node, bool canAlign) {
  DiagonalBand band(node, 1, canAlign);
  size_t packedRank = band.low == band.high ? 1 : 2;
  const Tensor &diagonals = inputOfRankAtLeast(node, 0, static_cast<int64_t>(packedRank));
  Tensor padding = scalarInput(node, 4);
  node.requireSameType(diagonals, padding);
  Shape asked{node.index(2), node.index(3)};
  Shape minimum{diagonals.dim(-1) - std::min<int64_t>(band.high, 0),
                diagonals.dim(-1) + std::max<int64_t>(band.low, 0)};
  Index side = oneIfNegative(max(asked[0], asked[1])) * max(minimum[0], minimum[1]);
  Shape matrix;
  for (auto [size, needed] : llvm::zip_equal(asked, minimum)) {
    node.require((size == -1) | (size >= needed), "a size of {0} is less than the {1} needed",
                 {size, needed});
    matrix.push_back(asExtent(max(max(size, needed), side)));
  }
  band.rows = matrix[0];
  band.columns = matrix[1];
  unifyShapes(node, diagonals.shape().take_back(packedRank), band.packedShape(),
              "the dimensions of its diagonals and of those of its result");
  Shape shape = joined(diagonals.shape().drop_back(packedRank), matrix);
  requireAddressable(node, shape);
  return map(shape, [&](Indices i) { return band.unpack(diagonals, i, padding({})); });
}

static Results takeBand(const Node &node, bool canAlign) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  Tensor padding = scalarInput(node, 2);
  node.requireSameType(x, padding);
  DiagonalBand band(node, 1, canAlign);
  band.setMatrix(node, x.shape());
  Indices batch = x.shape().drop_back(2);
  return map(joined(batch, band.packedShape()), [&](Indices i) {
    Index d = band.high - (band.low == band.high ? Index(0) : i[batch.size()]);
    Index along = i.back() - band.indent(d);
    Shape at = joined(i.take_front(batch.size()), {along - min(d, 0), along + max(d, 0)});
    Expr element = x.readPadded(at, 0);
    return select(inBounds(at, x.shape()), element, padding({}));
  });
}

static Results replaceBand(const Node &node, bool canAlign) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2);
  const Tensor &diagonals = node.input(1);
  node.requireSameType(x, diagonals);
  DiagonalBand band(node, 2, canAlign);
  band.setMatrix(node, x.shape());
  unifyShapes(node, joined(x.shape().drop_back(2), band.packedShape()), diagonals.shape(),
              "the dimensions of the old diagonals and the new");
  if (band.low == band.high)
    return withDiagonal(x, diagonals, band.low);
  return map(x.shape(), [&](Indices i) { return band.unpack(diagonals, i, x(i)); });
}

static const OpFamily matrixDiagOps([](OpTable &ops) {
  ops.add("MatrixDiag", matrixDiag).movesData();
  ops.add("MatrixDiagPart", matrixDiagPart).movesData();
  ops.add("MatrixSetDiag", matrixSetDiag).movesData();
  ops.add("Diag", tensorDiag).movesData();
  ops.add("DiagPart", tensorDiagPart).movesData();
  for (bool canAlign : {false, true}) {
    std::string version = canAlign ? "V3" : "V2";
    ops.add("MatrixDiag" + version, makeBanded, canAlign).movesData();
    ops.add("MatrixDiagPart" + version, takeBand, canAlign).movesData();
    ops.add("MatrixSetDiag" + version, replaceBand, canAlign).movesData();
  }
});
