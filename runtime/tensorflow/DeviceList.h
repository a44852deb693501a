#pragma once

#include "runtime/tensorflow/Api.h"

/// The CPU, and then the GPU that a session runs on, whoever made it.
struct TF_DeviceList : tfaot::runtime::HeapObject {
  static constexpr const char *cpuName = "/job:localhost/replica:0/task:0/device:CPU:0";
  static constexpr const char *gpuName = "/job:localhost/replica:0/task:0/device:GPU:0";

  int count = 1;
};
