// Reversing whole axes, or the start of each sequence.

#include "compiler/algorithms/Axes.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

namespace {
/// Reverse takes a flag for each axis, and ReverseV2 a list of axes.
enum class AxesAs : uint8_t { Flags, List };
} // namespace

static Exprs reversedAxesInput(const Node &node, int64_t rank, AxesAs form) {
  if (form == AxesAs::List)
    return llvm::map_to_vector(axisSetInput(node, 1, rank), boolean);
  const Tensor &flags = typedInput(node, 1, Takes::Bools, /*rank=*/1);
  node.unify(flags.dim(0), rank, "the number of flags and the rank");
  return hostElements(reshape(flags, Index(rank)));
}

static Results reverseAxes(const Node &node, AxesAs form) {
  const Tensor &x = node.input(0);
  Exprs isReversed = reversedAxesInput(node, x.rank(), form);
  return map(x.shape(), [&](Indices i) {
    Shape source;
    for (auto [index, size, reversed] : llvm::zip_equal(i, x.shape(), isReversed))
      source.push_back(index + Index::of(convert(reversed, DType::Int64)) * (size - 1 - 2 * index));
    return x(source);
  });
}

static Results reverseSequence(const Node &node) {
  const Tensor &x = node.input(0);
  const Tensor &lengths = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  int64_t time = node.axis(node.intAttr("seq_dim"), x.rank());
  int64_t batch = node.axis(node.intAttr("batch_dim"), x.rank());
  if (time == batch)
    node.refuse("seq_dim and batch_dim must differ");
  node.unify(x.dim(batch), lengths.dim(0), "the numbers of sequences and of lengths");
  return map(x.shape(), [&](Indices i) {
    Index length = Index::of(lengths(i[batch]));
    Expr fits = (length >= 0) & (length <= x.dim(time));
    node.require(fits, "a length is negative, or more than the sequences have");
    Expr source = select(fits & (i[time] < length), length - 1 - i[time], i[time]);
    return x(replaced(i, time, Index::of(source)));
  });
}

static const OpFamily reverseOps([](OpTable &ops) {
  ops.add("Reverse", reverseAxes, AxesAs::Flags).keepsRank().movesData();
  ops.add("ReverseV2", reverseAxes, AxesAs::List).keepsRank().movesData();
  ops.add("ReverseSequence", reverseSequence).needsRank(1, 1).movesData();
});
