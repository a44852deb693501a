#include "runtime/main/Race.h"

#include "runtime/os/Process.h"

#include <array>
#include <cmath>

namespace tfaot::runtime {
namespace {

constexpr size_t raceRounds = 7;
/// A turn has two runs at the least, of which the first mostly warms the caches.
constexpr int64_t turnNanoseconds = 30'000'000;

using RoundTimes = std::array<double, raceRounds>;

double secondsIn(tfaot_session *session, size_t kernel) {
  tfaot_kernel_info info{};
  tfaot_session_kernel(session, kernel, &info);
  return info.seconds;
}

/// Keeps the shortest time of each kernel, and of the whole run.
bool takeTurn(tfaot_session *session, const Inputs &inputs, size_t round, Array<RoundTimes> &times,
              Error &error) {
  size_t kernels = times.size() - 1;
  Array<double> before;
  if (!before.resize(kernels))
    return error.outOfMemory();
  for (RoundTimes &own : times)
    own[round] = INFINITY;
  for (int64_t runs = 0, total = 0; runs < 2 || total < turnNanoseconds; ++runs) {
    for (size_t kernel = 0; kernel < kernels; ++kernel)
      before[kernel] = secondsIn(session, kernel);
    int64_t start = os::now();
    if (!inputs.feed(session, error))
      return false;
    int64_t elapsed = std::max<int64_t>(os::now() - start, 1);
    total += elapsed;
    for (size_t index = 0; index <= kernels; ++index)
      times[index][round] =
          std::min(times[index][round], index < kernels ? secondsIn(session, index) - before[index]
                                                        : static_cast<double>(elapsed) * 1e-9);
  }
  return true;
}

double medianOfRounds(RoundTimes values) {
  std::ranges::make_heap(values);
  std::ranges::sort_heap(values);
  return values[raceRounds / 2];
}

} // namespace

bool race(tfaot_session *holder, tfaot_session *challenger, const Inputs &inputs,
          Array<RaceResult> &results, Error &error) {
  tfaot_session_info info{};
  tfaot_session_describe(holder, &info);
  size_t count = info.kernel_count + 1;
  Array<RoundTimes> held, challenged;
  if (!held.resize(count) || !challenged.resize(count) || !results.resize(count))
    return error.outOfMemory();
  for (size_t round = 0; round < raceRounds; ++round)
    if (!takeTurn(holder, inputs, round, held, error) ||
        !takeTurn(challenger, inputs, round, challenged, error))
      return false;
  for (size_t index = 0; index < count; ++index) {
    RoundTimes ratios{};
    double wins = 0;
    for (size_t round = 0; round < raceRounds; ++round) {
      ratios[round] = held[index][round] > 0 ? challenged[index][round] / held[index][round] : 1;
      wins += ratios[round] < 1 ? 1.0 / raceRounds : 0;
    }
    results[index] = {medianOfRounds(ratios), wins, medianOfRounds(held[index])};
  }
  return true;
}

} // namespace tfaot::runtime
