// Times the kernels of two sessions by turns, so that a drift of the machine's speed affects both.

#pragma once

#include "runtime/main/Inputs.h"

namespace tfaot::runtime {

struct RaceResult {
  /// The challenger's time over the holder's, as the median of the rounds.
  double ratio = 1;
  /// The share of the rounds that the challenger won.
  double wins = 0;
  /// The holder's, for one run.
  double seconds = 0;
};

/// Gives a result for each kernel, and a last one for whole runs. Kernels have times only in
/// sessions that profile.
bool race(tfaot_session *holder, tfaot_session *challenger, const Inputs &inputs,
          Array<RaceResult> &results, Error &error);

} // namespace tfaot::runtime
