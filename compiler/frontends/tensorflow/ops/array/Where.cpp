// The positions of the elements that are not 0.

#include "compiler/algorithms/Compaction.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results whereNonzero(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  Tensor positions = positionsWhere(mapUnary(x, [](Expr a) { return a != 0; }));
  return mapTuples(positions.shape(), x.rank(), DType::Int64, [&](Indices i) {
    return Exprs(Indices(delinearize(Index::of(positions(i)), x.shape())));
  });
}

static const OpFamily whereOps([](OpTable &ops) { ops.add("Where", whereNonzero); });
