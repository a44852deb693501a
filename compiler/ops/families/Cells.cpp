// One step of a recurrent network, as a single op.

#include "compiler/ops/families/Elementwise.h"

using namespace mlir;
using namespace tfaot;

static Expr logistic(const Expr &x) { return 1 / (1 + apply<math::ExpOp>(-x)); }

/// An input of this shape, and of the type of the first.
static const Tensor &cellInput(const Node &node, size_t number, Indices shape) {
  const Tensor &tensor = node.input(number, std::ssize(shape));
  node.requireSameType(node.input(0), tensor);
  unifyShapes(node, tensor.shape(), shape,
              "the dimensions of input " + Twine(number) + " and those that the cell calls for");
  return tensor;
}

/// [x, h] w + b, for `count` gates side by side. `w` and `b` are numbers of inputs.
static Tensor gateSums(const Node &node, const Tensor &h, int count, size_t w, size_t b) {
  const Tensor &x = node.input(0);
  Index depth = x.dim(1) + h.dim(1);
  Shape shape{x.dim(0), count * h.dim(1)};
  const Tensor &weights = cellInput(node, w, {depth, shape[1]});
  const Tensor &bias = cellInput(node, b, shape[1]);
  Tensor both = map({x.dim(0), depth}, [&](Indices i) {
    return x.readIf(i[1] < x.dim(1), i, h.readIf(i[1] >= x.dim(1), {i[0], i[1] - x.dim(1)}, 0));
  });
  Tensor sums = contract(shape, depth, [&](Indices i, Indices k) {
    return std::pair(both({i[0], k[0]}), weights({k[0], i[1]}));
  });
  return map(shape, [&](Indices i) { return sums(i) + bias(i[1]); });
}

/// The batch and the number of units.
static Shape stateShape(const Node &node) {
  return {typedInput(node, 0, Takes::Floats, /*rank=*/2).dim(0), node.input(1, /*rank=*/2).dim(1)};
}

static Results lstmCell(const Node &node) {
  Shape shape = stateShape(node);
  const Tensor &previous = cellInput(node, 1, shape);
  Tensor sums = gateSums(node, cellInput(node, 2, shape), /*count=*/4, /*w=*/3, /*b=*/7);
  const Tensor &wci = cellInput(node, 4, shape[1]);
  const Tensor &wcf = cellInput(node, 5, shape[1]);
  const Tensor &wco = cellInput(node, 6, shape[1]);
  bool peeps = node.boolAttr("use_peephole", false);
  double limit = node.floatAttr("cell_clip", 3);

  auto sum = [&](int number, Indices i) { return sums({i[0], number * shape[1] + i[1]}); };
  auto gate = [&](int number, double bias, const Tensor &state, const Tensor &peephole) {
    return map(shape, [&](Indices i) {
      Expr total = sum(number, i) + bias;
      return logistic(peeps ? total + state(i) * peephole(i[1]) : total);
    });
  };
  Tensor input = gate(0, 0, previous, wci);
  Tensor candidate = map(shape, [&](Indices i) { return apply<math::TanhOp>(sum(1, i)); });
  Tensor forget = gate(2, node.floatAttr("forget_bias", 1), previous, wcf);
  Tensor state = map(shape, [&](Indices i) {
    Expr mixed = input(i) * candidate(i) + forget(i) * previous(i);
    return limit > 0 ? clamp(mixed, -limit, limit) : mixed;
  });
  Tensor output = gate(3, 0, state, wco);
  Tensor squashed = mapUnary(state, apply<math::TanhOp>);
  Tensor h = map(shape, [&](Indices i) { return output(i) * squashed(i); });
  return {input, state, forget, output, candidate, squashed, h};
}

static Results gruCell(const Node &node) {
  Shape shape = stateShape(node);
  const Tensor &previous = cellInput(node, 1, shape);
  Tensor sums = gateSums(node, previous, /*count=*/2, /*w=*/2, /*b=*/4);
  Tensor reset = map(shape, [&](Indices i) { return logistic(sums(i)); });
  Tensor update = map(shape, [&](Indices i) { return logistic(sums({i[0], shape[1] + i[1]})); });
  Tensor kept = map(shape, [&](Indices i) { return reset(i) * previous(i); });
  Tensor candidate =
      mapUnary(gateSums(node, kept, /*count=*/1, /*w=*/3, /*b=*/5), apply<math::TanhOp>);
  Tensor h = map(
      shape, [&](Indices i) { return update(i) * (previous(i) - candidate(i)) + candidate(i); });
  return {reset, update, candidate, h};
}

static const OpFamily cellOps([](OpTable &ops) {
  ops.add("GRUBlockCell", gruCell).needsRank(0, 2).needsRank(1, 2);
  ops.add("LSTMBlockCell", lstmCell).needsRank(0, 2).needsRank(1, 2).needsRank(2, 2);
});
