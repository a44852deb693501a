// Events, which tell how long the simulator took and nothing about a card.

#include "test/simulators/cuda/driver/Driver.h"

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

CUresult cuEventCreate(CUevent *phEvent, unsigned flags) {
  return inContext(__func__, [&](Device &device) {
    if (flags != 0)
      violation("flags are not simulated");
    *phEvent = reinterpret_cast<CUevent>(&device.events.emplace_back());
    return CUDA_SUCCESS;
  });
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return inContext(__func__, [&](Device &device) {
    if (hStream)
      return CUDA_ERROR_INVALID_HANDLE;
    auto time = std::make_shared<std::optional<Event::Clock::time_point>>();
    findLive(device.events, hEvent)->time = time;
    device.queue.emplace_back([time] {
      *time = Event::Clock::now();
      return CUDA_SUCCESS;
    });
    return CUDA_SUCCESS;
  });
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
  return inContext(__func__, [&](Device &device) {
    auto start = findLive(device.events, hStart)->time, end = findLive(device.events, hEnd)->time;
    if (!start || !end)
      return CUDA_ERROR_INVALID_HANDLE;
    if (!start->has_value() || !end->has_value())
      return CUDA_ERROR_NOT_READY;
    *pMilliseconds = std::chrono::duration<float, std::milli>(**end - **start).count();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventDestroy(CUevent hEvent) {
  return inContext(__func__, [&](Device &device) {
    device.events.erase(findLive(device.events, hEvent));
    return CUDA_SUCCESS;
  });
}
