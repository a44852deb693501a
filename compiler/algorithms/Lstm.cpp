#include "compiler/algorithms/Lstm.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::withStep(const Tensor &sequence, const Index &time, const Tensor &values) {
  return mapInto(sequence, values.shape(),
                 [&](Indices i) { return Placed{values(i), joined(time, i)}; });
}

Lstm::Step Lstm::step(function_ref<Expr(Indices)> sums, const Tensor &previous) const {
  Indices shape = previous.shape();
  auto sum = [&](int number, Indices i) {
    return sums(joined(i.drop_back(), number * shape.back() + i.back()));
  };
  auto gate = [&](int number, double bias, const Tensor &state, const Tensor &peephole) {
    return map(shape, [&](Indices i) {
      Expr total = bias == 0 ? sum(number, i) : sum(number, i) + bias;
      return sigmoid(peephole.exists() ? total + state(i) * peephole(i.back()) : total);
    });
  };
  Step next;
  next.input = gate(0, 0, previous, inputPeephole);
  next.forget = gate(hasForgetGateSecond ? 1 : 2, forgetBias, previous, forgetPeephole);
  next.candidate = map(
      shape, [&](Indices i) { return apply<math::TanhOp>(sum(hasForgetGateSecond ? 2 : 1, i)); });
  next.state = map(shape, [&](Indices i) {
    Expr mixed = next.input(i) * next.candidate(i) + next.forget(i) * previous(i);
    return limit > 0 ? clamp(mixed, -limit, limit) : mixed;
  });
  next.output = gate(3, 0, next.state, outputPeephole);
  next.tanhState = mapUnary(next.state, apply<math::TanhOp>);
  next.h = map(shape, [&](Indices i) { return next.output(i) * next.tanhState(i); });
  return next;
}
