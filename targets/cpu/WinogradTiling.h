// A `codegen.cpu_winograd`, with its algorithm and its microkernel ready to use.

#pragma once

#include "targets/cpu/Microkernel.h"
#include "targets/kernel/SlidingWindow.h"
#include "targets/kernel/Winograd.h"

namespace tfaot {

struct WinogradTiling {
  static WinogradTiling of(codegen::CpuWinogradAttr config, const SlidingWindow &window);
  codegen::CpuWinogradAttr toAttribute(mlir::MLIRContext *context) const;

  WinogradTile algorithm;
  Microkernel microkernel;
  int64_t tilesPerBlock, channelsPerStep;
  bool keepsWeights;
};

/// How many tiles there are along one axis. Those of a dilated window interleave.
Index tilesAlong(const SlidingWindow::Axis &axis, const Winograd &algorithm);

} // namespace tfaot
