// Whether Winograd's algorithm pays for a convolution, and the numbers that steer it then.

#pragma once

#include "targets/cpu/Microkernel.h"
#include "targets/kernel/SlidingWindow.h"
#include "targets/kernel/Winograd.h"

namespace tfaot {

struct WinogradTiling {
  WinogradTile algorithm;
  /// Its rows are tiles of the image.
  Microkernel microkernel;
  /// The most tiles whose inputs are transformed together: a multiple of the registers' rows.
  int64_t tilesPerBlock;
  /// A step multiplies this many channels: a whole number of vectors.
  int64_t channelsPerStep;
  /// A thread keeps all the weights that it has transformed, and not just one step's.
  bool keepsWeights;
};

/// Nothing if the direct sum is as fast.
std::optional<WinogradTiling> chooseWinograd(const SlidingWindow &window, int64_t elementBytes,
                                             const CpuTarget &target);

/// How many tiles there are along one axis. Those of a dilated window interleave.
Index tilesAlong(const SlidingWindow::Axis &axis, const Winograd &algorithm);

} // namespace tfaot
