// Ops that put a tensor's elements in another order.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Window.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results transpose(const Node &node) {
  const Tensor &x = node.input(0);
  if (llvm::is_contained(axisSetInput(node, 1, x.rank()), false))
    node.refuse("its permutation must list every axis of the shape " + describe(x.shape()));
  auto fromStart = [&](int64_t axis) { return node.axis(axis, x.rank()); };
  return transposed(x, llvm::map_to_vector(node.integers(1), fromStart));
}

/// The first version has a flag for each axis, where the second lists axes.
static Exprs reversedAxesInput(const Node &node, int64_t rank) {
  if (node.kind() == "ReverseV2")
    return llvm::map_to_vector(axisSetInput(node, 1, rank), boolean);
  const Tensor &flags = typedInput(node, 1, Takes::Bools, /*rank=*/1);
  node.unify(flags.dim(0), rank, "the number of flags and the rank");
  return hostElements(reshape(flags, Index(rank)));
}

static Results reverseAxes(const Node &node) {
  const Tensor &x = node.input(0);
  Exprs isReversed = reversedAxesInput(node, x.rank());
  return map(x.shape(), [&](Indices i) {
    Shape source;
    for (auto [index, size, reversed] : llvm::zip_equal(i, x.shape(), isReversed))
      source.push_back(index + Index::of(convert(reversed, DType::Int64)) * (size - 1 - 2 * index));
    return x(source);
  });
}

/// An axis may be listed more than once.
static Results roll(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  SmallVector<int64_t> axes = node.integers(2);
  Shape shifts(x.rank(), 0);
  for (auto [listed, shift] : llvm::zip_equal(axes, countedIndices(node, 1, std::ssize(axes)))) {
    int64_t axis = node.axis(listed, x.rank());
    shifts[axis] += shift % x.dim(axis);
  }
  return map(x.shape(), [&](Indices i) {
    Shape source;
    for (auto [index, shift, size] : llvm::zip_equal(i, shifts, x.shape()))
      source.push_back((index - shift) % size);
    return x(source);
  });
}

static Results reverseSequence(const Node &node) {
  const Tensor &x = node.input(0);
  const Tensor &lengths = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  int64_t time = node.axis(node.intAttr("seq_dim"), x.rank());
  int64_t batch = node.axis(node.intAttr("batch_dim", 0), x.rank());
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

static Index blockSize(const Node &node) {
  int64_t size = node.intAttr("block_size");
  if (size < 2 || size > INT32_MAX)
    node.refuse("has block_size=" + Twine(size) + ", which is out of range");
  return size;
}

static Index dividedExactly(const Node &node, const Index &size, const Index &parts) {
  node.require(size % parts == 0, "size {0} must be a multiple of {1}", {size, parts});
  return asExtent(size / parts);
}

static Results depthToSpace(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Anything);
  Index block = blockSize(node);
  Index depth = dividedExactly(node, x.dim(3), block * block);
  return format.output(map({x.dim(0), x.dim(1) * block, x.dim(2) * block, depth}, [&](Indices i) {
    Index channel = (i[1] % block * block + i[2] % block) * depth + i[3];
    return x({i[0], i[1] / block, i[2] / block, channel});
  }));
}

static Results spaceToDepth(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Anything);
  Index block = blockSize(node);
  Shape pixels{x.dim(0), dividedExactly(node, x.dim(1), block),
               dividedExactly(node, x.dim(2), block)};
  Shape depth{block, block, x.dim(3)};
  Tensor blocks = map(joined(pixels, depth), [&](Indices i) {
    return x({i[0], i[1] * block + i[3], i[2] * block + i[4], i[5]});
  });
  return format.output(reshape(blocks, joined(pixels, product(depth))));
}

namespace {
/// The operands of SpaceToBatchND and its inverse. `x` is [batch, spatial axes..., others...].
struct BatchBlocks {
  explicit BatchBlocks(const Node &node)
      : block(node.attr("block_size") ? Shape(2, blockSize(node)) : sizesInput(node, 1)),
        rank(std::ssize(block)), margins(marginsInput(node, node.inputCount() - 1, rank)),
        x(inputOfRankAtLeast(node, 0, rank + 1)) {
    requireAddressable(node, joined(block, x.shape()));
    node.require(product(block) > 0, "its block is empty");
  }

  Shape block;
  int64_t rank;
  SmallVector<Margin, 4> margins;
  Tensor x;
};
} // namespace

static Results spaceToBatch(const Node &node) {
  auto [block, rank, margins, x] = BatchBlocks(node);
  Shape shape = replaced(x.shape(), 0, product(block) * x.dim(0));
  for (int64_t axis = 0; axis < rank; ++axis) {
    Index padded = margins[axis].before + x.dim(axis + 1) + margins[axis].after;
    shape[axis + 1] = dividedExactly(node, padded, block[axis]);
  }
  return map(shape, [&](Indices i) {
    Shape inBlock = delinearize(i[0], joined(block, x.dim(0)));
    Shape source = replaced(i, 0, inBlock.back());
    for (int64_t axis = 0; axis < rank; ++axis)
      source[axis + 1] = i[axis + 1] * block[axis] + inBlock[axis] - margins[axis].before;
    return x.readIf(inBounds(Indices(source).slice(1, rank), x.shape().slice(1, rank)), source, 0);
  });
}

static Results batchToSpace(const Node &node) {
  auto [block, rank, margins, x] = BatchBlocks(node);
  Index batch = dividedExactly(node, x.dim(0), product(block));
  Shape shape = replaced(x.shape(), 0, batch);
  for (int64_t axis = 0; axis < rank; ++axis) {
    Index whole = x.dim(axis + 1) * block[axis];
    const auto &[before, after] = margins[axis];
    node.require(after <= whole - before, "cannot crop {0} elements from {1}",
                 {before + after, whole});
    shape[axis + 1] = whole - before - after;
  }
  return map(shape, [&](Indices i) {
    Shape source(i);
    Shape inBlock;
    for (int64_t axis = 0; axis < rank; ++axis) {
      Index uncropped = margins[axis].before + i[axis + 1];
      source[axis + 1] = uncropped / block[axis];
      inBlock.push_back(uncropped % block[axis]);
    }
    return x(replaced(source, 0, linearize(inBlock, block) * batch + i[0]));
  });
}

static const OpFamily permutationOps([](OpTable &ops) {
  ops.add("Transpose", transpose).keepsRank();
  ops.add("Reverse", reverseAxes).keepsRank();
  ops.add("ReverseV2", reverseAxes).keepsRank();
  ops.add("Roll", roll).keepsRank();
  ops.add("ReverseSequence", reverseSequence).needsRank(1, 1);
  ops.add("DepthToSpace", depthToSpace).needsRank(0, 4);
  ops.add("SpaceToDepth", spaceToDepth).needsRank(0, 4);
  ops.add("SpaceToBatchND", spaceToBatch).keepsRank();
  ops.add("BatchToSpaceND", batchToSpace).keepsRank();
  ops.add("SpaceToBatch", spaceToBatch).needsRank(0, 4);
  ops.add("BatchToSpace", batchToSpace).needsRank(0, 4);
});
