#include "test/simulators/cuda/driver/Driver.h"

#include "test/simulators/common/Counts.h"
#include "test/simulators/common/Settings.h"

#include <utility>

namespace tfaot::simulator::cuda {

CUresult Device::synchronize() {
  logEvent("wait");
  for (const auto &work : std::exchange(queue, {}))
    if (stickyError == CUDA_SUCCESS)
      stickyError = work();
  countWait();
  return stickyError;
}

Driver &Driver::get() {
  // Never destroyed, since it may be called while the process exits.
  static auto *driver = new Driver;
  return *driver;
}

Release Driver::release() {
  constexpr Release driver440 = {10020, 65}, driver470 = {11040, 74}, driver580 = {13000, 90};
  if (playing(Fault::OldDriver))
    return driver440;
  // No later one supports Kepler.
  return simulatedChips("sm_3").empty() ? driver580 : driver470;
}

std::vector<Device *> &contextStack() {
  static thread_local std::vector<Device *> stack;
  return stack;
}

CUresult onDevice(const char *name, CUdevice ordinal,
                  const std::function<CUresult(Device &)> &body) {
  Driver &driver = Driver::get();
  std::scoped_lock lock(driver.mutex);
  Site site(name);
  if (driver.devices.empty())
    return CUDA_ERROR_NOT_INITIALIZED;
  if (ordinal < 0 || std::cmp_greater_equal(ordinal, driver.devices.size()))
    return CUDA_ERROR_INVALID_DEVICE;
  return body(driver.devices[ordinal]);
}

CUresult inContext(const char *name, const std::function<CUresult(Device &)> &body) {
  return onDevice(name, 0, [&](Device &) {
    if (contextStack().empty())
      return CUDA_ERROR_INVALID_CONTEXT;
    Device &device = *contextStack().back();
    if (device.retainCount == 0)
      return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    return device.stickyError != CUDA_SUCCESS ? device.stickyError : body(device);
  });
}

} // namespace tfaot::simulator::cuda
