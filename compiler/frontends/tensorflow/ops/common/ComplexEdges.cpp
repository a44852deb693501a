#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"

#include "compiler/lowering/Parts.h"

using namespace mlir;
using namespace tfaot;

ComplexTensor tfaot::complexInput(const Node &node, size_t number) {
  const Edge &edge = node.snapshot(number);
  if (!edge.imaginary().exists())
    node.refuse(llvm::formatv("input {0} is {1}, and must be complex", number, edge.kind()));
  return {edge.tensor(), edge.imaginary()};
}

Edge tfaot::complexEdge(const ComplexTensor &z) { return joinParts(z.real, z.imaginary); }

Edge tfaot::asComplex(const Tensor &real) {
  return joinParts(real, filled(real.shape(), 0, real.dtype()));
}

OpEntry &tfaot::addComplexOnly(OpTable &ops, StringRef kind,
                               const std::function<Results(const Node &)> &lower) {
  ops.addComplex(kind, lower);
  return ops.add(kind, lower);
}
