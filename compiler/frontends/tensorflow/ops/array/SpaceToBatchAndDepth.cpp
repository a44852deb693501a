// Moving blocks of pixels into the batch or the channels, and back.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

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

static const OpFamily spaceToBatchAndDepthOps([](OpTable &ops) {
  ops.add("DepthToSpace", depthToSpace).needsRank(0, 4).movesData();
  ops.add("SpaceToDepth", spaceToDepth).needsRank(0, 4).movesData();
  ops.add("SpaceToBatchND", spaceToBatch).keepsRank().movesData();
  ops.add("BatchToSpaceND", batchToSpace).keepsRank().movesData();
  ops.add("SpaceToBatch", spaceToBatch).needsRank(0, 4).movesData();
  ops.add("BatchToSpace", batchToSpace).needsRank(0, 4).movesData();
});
