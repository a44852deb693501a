#include "compiler/frontends/tensorflow/ops/Extremes.h"

#include "compiler/lowering/Encoding.h"

using namespace mlir;
using namespace tfaot;

Expr tfaot::orderedMax(Expr a, Expr b) { return select(b > a, b, a); }
Expr tfaot::orderedMin(Expr a, Expr b) { return select(b < a, b, a); }

Expr tfaot::leastFinite(const Node &node, DType computed) {
  if (isFloat(computed))
    return -greatestFinite(node, computed);
  return lowest(storageType(computed, builder().getContext()), isUnsigned(computed));
}

Expr tfaot::greatestFinite(const Node &node, DType computed) {
  if (!isFloat(computed))
    return highest(storageType(computed, builder().getContext()), isUnsigned(computed));
  DType declared = node.declaredType("T", computed);
  auto type =
      cast<FloatType>(storageType(isHalf(declared) ? declared : computed, builder().getContext()));
  return convert(APFloat::getLargest(type.getFloatSemantics()).convertToDouble(), computed);
}
