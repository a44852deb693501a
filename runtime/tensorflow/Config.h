// The settings of a ConfigProto that mean something here.

#pragma once

#include "runtime/tensorflow/Api.h"

namespace tfaot::runtime::tf {

struct Config {
  /// Returns false if the bytes are no ConfigProto.
  [[nodiscard]] bool parse(std::span<const uint8_t> bytes);

  /// `intra_op_parallelism_threads` and `inter_op_parallelism_threads`; 0 leaves the choice open.
  size_t threadsPerRun = 0, concurrentRuns = 0;
  /// Whether `device_count` allows a GPU.
  bool allowsGpu = true;
  /// The first of `gpu_options.visible_device_list`.
  size_t gpu = 0;
};

} // namespace tfaot::runtime::tf

struct TF_SessionOptions : tfaot::runtime::HeapObject {
  tfaot::runtime::tf::Config config;
  bool isRemote = false;
};

TF_EXPORT void TF_SetConfig(TF_SessionOptions *options, const uint8_t *bytes, size_t length,
                            TF_Status *status);
