#include "compiler/frontends/tensorflow/ops/math/Special.h"

#include "compiler/algorithms/Broadcast.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

/// Near its mean, the expansions of a gamma or beta distribution need a few times its parameter's
/// root.
constexpr int kMaxExpansionTerms = 100'000;

Expr special::powerSeries(const Expr &x, Terms terms, function_ref<double(int)> coefficient) {
  return elementary::polynomial(x, llvm::map_to_vector(llvm::seq(terms.of(x)), coefficient));
}

double special::factorial(int n) { return std::tgamma(n + 1); }

Tensor special::mapSerially(Indices shape, DType dtype, function_ref<Expr(Indices)> element) {
  auto storeOne = [&](Indices i, ArrayRef<Buffer> result) { result[0].store(i, element(i)); };
  return serial(shape, emptyTensor(shape, dtype), storeOne).front();
}

void special::addIterative(OpTable &ops, StringRef kind, Expr (*formula)(const Expr &)) {
  auto lower = [=](const Node &node) {
    const Tensor &x = typedInput(node, 0, Takes::Floats);
    return mapSerially(x.shape(), x.dtype(), [&](Indices i) { return formula(x(i)); });
  };
  ops.add(kind, lower).keepsRank();
}

void special::addIterative(OpTable &ops, StringRef kind,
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

Expr special::converge(Carried initial, function_ref<Exprs(const Expr &, Carried)> step) {
  Format format(initial[0]);
  Exprs start(initial);
  start.append({format.constant(1), boolean(true)});
  auto advance = [&](Carried state) {
    const Expr &k = state[initial.size()];
    Exprs next = step(k, state.drop_back(2));
    Expr hasMoved = abs(next[0] - state[0]) > abs(next[0]) * format.epsilon();
    next.append({k + 1, hasMoved & (k < kMaxExpansionTerms)});
    return next;
  };
  return whileLoop(start, [](Carried state) { return state.back(); }, advance)[0];
}

Exprs special::gaussianIntegrals(Format format, size_t count, function_ref<Exprs(const Expr &)> f) {
  double step = format.isSingle ? 0.55 : 0.3;
  auto nodes = static_cast<int>(std::sqrt(-std::log(format.epsilon() / 4)) / step) + 1;
  return forRange(0, nodes, Exprs(count, format.constant(0)), [&](const Index &k, Carried sums) {
    Expr s = Expr(k).to(format.real) * step;
    Expr weight = exp(-s * s) * select(k == 0, format.constant(step), 2 * step);
    Exprs values = f(s * s);
    for (auto [value, sum] : llvm::zip_equal(values, sums))
      value = sum + weight * value;
    return values;
  });
}
