#include "targets/cpu/WinogradTiling.h"

using namespace mlir;
using namespace tfaot;

WinogradTiling WinogradTiling::of(codegen::CpuWinogradAttr config, const SlidingWindow &window) {
  WinogradTile algorithm{{Winograd(config.getHeight(), window.axes[0].taps),
                          Winograd(config.getWidth(), window.axes[1].taps)}};
  return {algorithm, Microkernel::of(config.getMicrokernel()), config.getTilesPerBlock(),
          config.getChannelsPerStep(), config.getKeepsWeights()};
}

codegen::CpuWinogradAttr WinogradTiling::toAttribute(MLIRContext *context) const {
  return codegen::CpuWinogradAttr::get(context, algorithm.axes[0].points(),
                                       algorithm.axes[1].points(), microkernel.toAttribute(context),
                                       tilesPerBlock, channelsPerStep, keepsWeights);
}

Index tfaot::tilesAlong(const SlidingWindow::Axis &axis, const Winograd &algorithm) {
  return ceilDiv(axis.outputs, axis.dilation * algorithm.outputs()) * axis.dilation;
}
