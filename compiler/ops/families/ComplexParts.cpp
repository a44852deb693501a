// Between complex numbers and their parts, and the ops that combine results for each part.

#include "compiler/ops/Parts.h"
#include "compiler/ops/families/Angles.h"
#include "compiler/ops/families/Complex.h"
#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

static Results makeComplex(const Node &node) {
  return joinParts(mapBinary(node, Takes::Floats, [](Expr real, Expr) { return real; }),
                   mapBinary(node, Takes::Floats, [](Expr, Expr imaginary) { return imaginary; }));
}

static void addRealFunction(OpTable &ops, StringRef kind, Expr (*formula)(const Complex &)) {
  auto lower = [=](const Node &node) {
    ComplexTensor z = complexInput(node, 0);
    return map(z.shape(), [&](Indices i) { return formula(z(i)); });
  };
  addComplexOnly(ops, kind, lower).keepsRank();
}

static ComplexTensor conjugated(const ComplexTensor &z) {
  return {z.real, mapUnary(z.imaginary, [](Expr y) { return -y; })};
}

static Results transposeReal(const Node &node) {
  return OpTable::get().find("Transpose")->lower(node);
}

static Results transposeConjugate(const Node &node) {
  Edges inputs{conjugated(complexInput(node, 0)).edge(), node.edge(1)};
  return lowerByParts(node.withInputs(inputs));
}

/// For an op that is linear in each of two inputs.
static Results multiplyByParts(const Node &node) {
  auto operand = [&](size_t number, StringRef adjoint) {
    ComplexTensor z = complexInput(node, number);
    return node.boolAttr(adjoint, false) ? conjugated(z) : z;
  };
  ComplexTensor a = operand(0, "adj_x");
  ComplexTensor b = operand(1, "adj_y");
  auto times = [&](const Tensor &x) {
    Edges inputs{x, b.edge()};
    Edge product = lowerByParts(node.withInputs(inputs)).front();
    return ComplexTensor{product.tensor, product.imaginary};
  };
  ComplexTensor first = times(a.real);
  ComplexTensor second = times(a.imaginary);
  return mapComplex(first.shape(), [&](Indices i) { return first(i) + timesI(second(i)); }).edge();
}

static Results compareParts(const Node &node, Expr (*both)(Expr, Expr)) {
  ComplexTensor a = complexInput(node, 0);
  ComplexTensor b = complexInput(node, 1);
  Tensor first = lowerOn(node, {a.real, b.real}).front().tensor;
  Tensor second = lowerOn(node, {a.imaginary, b.imaginary}).front().tensor;
  return map(first.shape(), [&](Indices i) { return both(first(i), second(i)); });
}

/// For an op that asks only whether each element is 0.
static Results testParts(const Node &node) {
  ComplexTensor z = complexInput(node, 0);
  return lowerOn(node, Edge(map(z.shape(), [&](Indices i) { return !(z(i) == Complex{0, 0}); })));
}

static const OpFamily complexPartOps([](OpTable &ops) {
  addComplexOnly(ops, "Complex", makeComplex).keepsRank();
  addRealFunction(ops, "Real", [](const Complex &z) { return z.real; });
  addRealFunction(ops, "Imag", [](const Complex &z) { return z.imaginary; });
  addRealFunction(ops, "ComplexAbs", magnitude);
  addRealFunction(ops, "Angle", [](const Complex &z) { return arcTangent2(z.imaginary, z.real); });
  ops.add("Conj", [](const Node &node) { return node.input(0); }).keepsRank();
  ops.add("ConjugateTranspose", transposeReal).keepsRank();
  ops.addComplex("ConjugateTranspose", transposeConjugate);
  for (StringRef kind : {"MatMul", "BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"})
    ops.addComplex(kind, multiplyByParts);
  ops.addComplex("Einsum", [](const Node &node) {
    return node.inputCount() == 1 ? lowerByParts(node) : multiplyByParts(node);
  });
  ops.addComplex("Equal", [](const Node &node) { return compareParts(node, operator&); });
  ops.addComplex("NotEqual", [](const Node &node) { return compareParts(node, operator|); });
  ops.addComplex("Where", testParts);
  ops.addComplex("ToBool", testParts);
});
