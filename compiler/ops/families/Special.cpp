#include "compiler/ops/families/Special.h"

using namespace mlir;
using namespace tfaot;

Expr special::powerSeries(const Expr &x, Terms terms, function_ref<double(int)> coefficient) {
  int count = Format(x).isSingle ? terms.f32 : terms.f64;
  return elementary::polynomial(x, llvm::map_to_vector(llvm::seq(count), coefficient));
}

double special::factorial(int n) { return std::tgamma(n + 1); }

Tensor special::mapSerially(Indices shape, DType dtype, function_ref<Expr(Indices)> element) {
  auto storeOne = [&](Indices i, ArrayRef<Buffer> result) { result[0].store(i, element(i)); };
  return serial(shape, emptyTensor(shape, dtype), storeOne).front();
}

void special::addIterated(OpTable &ops, StringRef kind,
                          Expr (*formula)(const Expr &, const Expr &)) {
  auto lower = [=](const Node &node) {
    const Tensor &a = typedInput(node, 0, Takes::Floats);
    const Tensor &b = node.input(1);
    node.requireSameType(a, b);
    Shape shape = broadcastShapes(node, a.shape(), b.shape());
    return mapSerially(shape, a.dtype(), [&](Indices i) {
      Expr left = readBroadcast(a, shape, i);
      return formula(left, readBroadcast(b, shape, i));
    });
  };
  ops.add(kind, lower).keepsRank();
}

Expr special::branch(const Expr &condition, function_ref<Expr()> whenTrue,
                     function_ref<Expr()> whenFalse) {
  return ifElse(
      condition, [&] { return Exprs{whenTrue()}; }, [&] { return Exprs{whenFalse()}; })[0];
}
