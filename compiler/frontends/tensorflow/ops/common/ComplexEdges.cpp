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

OpEntry &tfaot::addComplexOnly(OpTable &ops, StringRef kind, const Lowering &lower) {
  ops.addComplex(kind, lower);
  return ops.add(kind, lower);
}

Results tfaot::multiplyByParts(const Node &node) {
  if (node.inputCount() == 0 || !node.snapshot(node.inputCount() - 1).imaginary().exists())
    node.refuse("it has a complex type, and a real operand");
  auto operand = [&](size_t number, StringRef adjoint, StringRef alias) {
    bool conjugates = node.boolAttr(adjoint) || node.boolAttr(alias);
    const Edge &edge = node.snapshot(number);
    return conjugates && edge.imaginary().exists()
               ? complexEdge(conjugated(complexInput(node, number)))
               : edge;
  };
  auto times = [&](Part part) {
    Edges inputs;
    for (size_t number = 0; number + 1 < node.inputCount(); ++number)
      inputs.push_back(partOf(operand(number, "adj_x", "adjoint_a"), part));
    inputs.push_back(operand(inputs.size(), "adj_y", "adjoint_b"));
    Edge product = lowerByParts(node.withInputs(inputs)).front();
    return ComplexTensor{product.tensor(), product.imaginary()};
  };
  ComplexTensor first = times(Part::Real);
  ComplexTensor second = times(Part::Imaginary);
  return complexEdge(
      mapComplex(first.shape(), [&](Indices i) { return first(i) + timesI(second(i)); }));
}
