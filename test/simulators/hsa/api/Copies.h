#pragma once

#include "test/simulators/hsa/api/Agents.h"

#include <vector>

namespace tfaot::simulator::hsa {

/// An asynchronous copy between the host and a GPU, which has not been made yet.
struct Copy {
  const Agent &gpu;
  bool isUpload;
  uint64_t to, from, size;
  std::vector<hsa_signal_t> dependencies;
  hsa_signal_t completion;
  /// Of an upload, as it was at the call.
  std::vector<uint8_t> source;
};

/// Makes a copy in that direction, if any may start. Those of one GPU share an engine, and go in
/// order.
bool advanceCopies(bool isUpload);

} // namespace tfaot::simulator::hsa
