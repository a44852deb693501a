// ROCr aborts the process on a page fault, unless one of its event handlers claims it.

#pragma once

#include "runtime/device/hsa/Api.h"

#include <atomic>

namespace tfaot::runtime::hsa {

/// Claims the page faults of a card while one queue has work in flight on it. A claim hides the
/// fault from the whole process, and at any other time it is the application's.
class FaultWatch {
public:
  FaultWatch(const Api &api, Agent agent);
  FaultWatch(const FaultWatch &) = delete;
  ~FaultWatch();

  /// Success, or the fault after which no queue of the process signals any more. It does not matter
  /// whose kernel faulted.
  static Status getFault();

  std::atomic<bool> isInFlight = false;

private:
  static Status handle(const Event *event, void *);

  const Agent agent;
  FaultWatch *next = nullptr;
};

} // namespace tfaot::runtime::hsa
