// Between complex numbers and their parts, and the ops that combine results for each part.

#include "compiler/algorithms/Complex.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Compose.h"
#include "compiler/frontends/tensorflow/ops/common/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/Parts.h"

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

static Results transposeConjugate(const Node &node) {
  Edges inputs{complexEdge(conjugated(complexInput(node, 0))), node.edge(1)};
  return lowerByParts(node.withInputs(inputs));
}

/// Applies the real op `kind` with a function of each number in the place of input 0.
static Tensor lowerOnEach(const Node &node, StringRef kind, Expr (*formula)(const Complex &)) {
  ComplexTensor z = complexInput(node, 0);
  Edges inputs{map(z.shape(), [&](Indices i) { return formula(z(i)); })};
  for (size_t number = 1; number < node.inputCount(); ++number)
    inputs.push_back(node.edge(number));
  return lowerAs(kind, node.withInputs(inputs)).front().tensor();
}

/// Magnitudes are multiplied, and angles added by the op `sum`.
static void addPolarProduct(OpTable &ops, StringRef kind, StringRef sum) {
  ops.addComplex(kind, [=](const Node &node) -> Results {
    Tensor sizes = lowerOnEach(node, kind, tfaot::abs);
    Tensor angles = lowerOnEach(node, sum, angle);
    return complexEdge(
        mapComplex(sizes.shape(), [&](Indices i) { return polar(sizes(i), angles(i)); }));
  });
}

static Results compareParts(const Node &node, Expr (*both)(Expr, Expr)) {
  ComplexTensor a = complexInput(node, 0);
  ComplexTensor b = complexInput(node, 1);
  Tensor first = lowerOn(node, {a.real, b.real}).front().tensor();
  Tensor second = lowerOn(node, {a.imaginary, b.imaginary}).front().tensor();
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
  addRealFunction(ops, "ComplexAbs", tfaot::abs);
  addRealFunction(ops, "Angle", angle);
  ops.add("Conj", [](const Node &node) { return node.input(0); }).keepsRank();
  ops.add("ConjugateTranspose", [](const Node &node) { return lowerAs("Transpose", node); })
      .keepsRank();
  ops.addComplex("ConjugateTranspose", transposeConjugate);
  addPolarProduct(ops, "Prod", "Sum");
  addPolarProduct(ops, "Cumprod", "Cumsum");
  addPolarProduct(ops, "SegmentProd", "SegmentSum");
  addPolarProduct(ops, "UnsortedSegmentProd", "UnsortedSegmentSum");
  ops.addComplex("EuclideanNorm", [](const Node &node) {
    return asComplex(lowerOnEach(node, node.kind(), tfaot::abs));
  });
  ops.addComplex("Equal", [](const Node &node) { return compareParts(node, operator&); });
  ops.addComplex("NotEqual", [](const Node &node) { return compareParts(node, operator|); });
  ops.addComplex("Where", testParts);
  ops.addComplex("ToBool", testParts);
});
