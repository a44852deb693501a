// Maxima and averages over a sliding window.

#include "compiler/algorithms/Pooling.h"
#include "compiler/frontends/tensorflow/ops/common/PoolWindow.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// TensorFlow pools across channels only in runs that tile them, and one pixel at a time.
static Tensor maxAcrossChannels(const Node &node, const ImageFormat &format, const Tensor &x,
                                WindowFrom from) {
  SmallVector<int64_t> sizes = poolSetting(node, "ksize", from);
  if (sizes != poolSetting(node, "strides", from) || llvm::count(sizes, 1) != 3)
    node.refuse("pools across channels, so its strides must be its window, and that of one pixel");
  return maxPoolChannels(node, x, sizes[format.channelAxis()]);
}

static Results lowerMaxPool(const Node &node, int64_t rank, WindowFrom from) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Numbers);
  SmallVector<int64_t> sizes = poolSetting(node, "ksize", from);
  if (rank == 4 && sizes.size() == 4 && sizes[format.channelAxis()] > 1)
    return format.output(maxAcrossChannels(node, format, x, from));
  Window window = poolWindow(node, format, x.shape(), from);
  return format.output(rank == 4 ? maxPool(window, x, lowestFinite(node, x.dtype()))
                                 : maxPool(window, x));
}

static Results maxPoolWithArgmax(const Node &node) {
  ImageFormat format(node, 4);
  Tensor x = format.input(0, Takes::Numbers);
  DType placeType = integerTypeAttr(node, "Targmax");
  bool countsImages = node.boolAttr("include_batch_in_index");
  Window window = poolWindow(node, format, x.shape());
  Tensor winners = winningTaps(window, x);
  auto winner = [&](Indices i) {
    Shape tap = delinearize(Index::of(winners(i)), window.taps());
    return joined(i[0], window.pixelAt(spatialOf(i), tap), i[3]);
  };
  Tensor places = map(winners.shape(), [&](Indices i) {
    Shape pixel = replaced(winner(i), 0, countsImages ? i[0] : Index(0));
    return convert(linearize(pixel, x.shape()), placeType);
  });
  return {map(winners.shape(), [&](Indices i) { return x.readPadded(winner(i), 0); }), places};
}

static Results lowerAveragePool(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor x = format.input(0, Takes::Floats);
  return format.output(averagePool(poolWindow(node, format, x.shape()), x));
}

static const OpFamily poolingOps([](OpTable &ops) {
  auto addMaxPool = [&](StringRef kind, int64_t rank, WindowFrom from) {
    ops.add(kind, [=](const Node &node) { return lowerMaxPool(node, rank, from); })
        .needsRank(0, rank);
  };
  addMaxPool("MaxPool", 4, WindowFrom::Attributes);
  addMaxPool("MaxPoolV2", 4, WindowFrom::Inputs);
  addMaxPool("MaxPool3D", 5, WindowFrom::Attributes);
  ops.add("MaxPoolWithArgmax", maxPoolWithArgmax).needsRank(0, 4);
  for (auto [kind, rank] : {std::pair{"AvgPool", 4}, {"AvgPool3D", 5}})
    ops.add(kind, [rank](const Node &node) { return lowerAveragePool(node, rank); })
        .needsRank(0, rank);
});
