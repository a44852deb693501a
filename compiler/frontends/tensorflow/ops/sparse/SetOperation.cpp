// Unions, intersections and differences of dense sets.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/SparseTensor.h"
#include "compiler/lowering/OpTable.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// The sets lie along the last axis, and each result is in increasing order.
static Results denseSetOperation(const Node &node) {
  const Tensor &a = inputOfRankAtLeast(node, 0, 2, Takes::Integers);
  const Tensor &b = inputOfRankAtLeast(node, 1, 2);
  node.requireSameType(a, b);
  Shape sets = unifyShapes(node, a.shape().drop_back(), b.shape().drop_back(),
                           "the first dimensions of its inputs");
  StringRef operation = node.choiceAttr("set_operation", {"a-b", "b-a", "intersection", "union"});
  Index length = a.dim(-1) + b.dim(-1);
  Tensor both = map(joined(sets, length), [&](Indices i) {
    Expr late = b.readPadded(joined(i.drop_back(), i.back() - a.dim(-1)), 0);
    return select(i.back() < a.dim(-1), a.readPadded(i, 0), late);
  });
  auto occurrence = [&](Combiner combiner) {
    return reduce(combiner, both.shape(), length, [&](Indices i, Indices k) {
      Expr element = both(i);
      Expr isEqual = element == both(joined(i.drop_back(), k));
      return convert(select(isEqual, k[0], i.back()), DType::Int64);
    });
  };
  Tensor first = occurrence(Combiner::Min), last = occurrence(Combiner::Max);
  Tensor isKept = map(both.shape(), [&](Indices i) {
    Expr isInA = i.back() < a.dim(-1);
    Expr isInB = Index::of(last(i)) >= a.dim(-1);
    Expr belongs = llvm::StringSwitch<Expr>(operation)
                       .Case("a-b", !isInB)
                       .Case("b-a", !isInA)
                       .Case("intersection", isInA & isInB)
                       .Default(boolean(true));
    return belongs & (Index::of(first(i)) == i.back());
  });
  Tensor columns = reduce(Combiner::Add, both.shape(), length, [&](Indices i, Indices k) {
    Shape other = joined(i.drop_back(), k);
    Expr element = both(i);
    Expr isLess = both(other) < element;
    return convert(isLess & isKept(other), DType::Int64);
  });

  Tensor positions = positionsWhere(isKept);
  Tensor ranks = slicesAt(columns, both.rank(), positions);
  Tensor indices = mapTuples(positions.shape(), both.rank(), DType::Int64, [&](Indices i) {
    Shape place = delinearize(Index::of(positions(i)), both.shape());
    place.back() = Index::of(ranks(i));
    return Exprs(Indices(place));
  });
  Shape shape = joined(sets, rowsNeeded(node, ranks));
  return SparseTensor{indices, slicesAt(both, both.rank(), positions), shape}
      .sorted(node)
      .results();
}

static const OpFamily setOperationOps([](OpTable &ops) {
  ops.add("DenseToDenseSetOperation", denseSetOperation);
});
