// The pixels under each position of a sliding window, as channels.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Window.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results extractPatches(const Node &node, int64_t rank) {
  ImageFormat format(node, rank);
  Tensor images = format.input(0, Takes::Anything);
  Shape taps = format.stepsAttr("ksizes");
  Window window(node, spatialOf(images.shape()), taps, format.windowOptions());
  Shape grid = joined(images.dim(0), window.outputSizes());
  Shape patch = joined(window.taps(), images.dim(-1));
  requireAddressable(node, joined(grid, patch));
  Tensor patches = map(joined(grid, patch), [&](Indices i) {
    return window.read(images, i[0], i.slice(1, rank - 2), i.slice(rank - 1, rank - 2), i.back(),
                       0);
  });
  return reshape(patches, joined(grid, product(patch)));
}

static const OpFamily extractPatcheOps([](OpTable &ops) {
  ops.add("ExtractImagePatches", [](const Node &node) { return extractPatches(node, 4); })
      .needsRank(0, 4)
      .movesData();
  ops.add("ExtractVolumePatches", [](const Node &node) { return extractPatches(node, 5); })
      .needsRank(0, 5);
});
