#include "runtime/main/formats/Resample.h"

#include <numbers>

namespace tfaot::runtime {
namespace {

/// On each side of the filter's centre.
constexpr int zeroCrossings = 64;
constexpr int stepsPerCrossing = 512;
constexpr double kaiserBeta = 10.2;
/// The middle of the transition band, as a fraction of the Nyquist frequency.
constexpr double cutoff = 0.95;

/// The modified Bessel function I0, of the root of `square`.
double besselI0(double square) {
  double sum = 1, term = 1;
  for (int k = 1; term > 1e-17 * sum; ++k) {
    term *= square / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

/// The right half of the filter. There is no libm, so the sines come from a recurrence.
bool tabulateFilter(Array<double> &filter) {
  constexpr int steps = zeroCrossings * stepsPerCrossing;
  constexpr double angle = std::numbers::pi / stepsPerCrossing, square = angle * angle;
  constexpr double stepSine = angle * (1 - square / 6 * (1 - square / 20));
  constexpr double stepCosine = 1 - square / 2 * (1 - square / 12 * (1 - square / 30));
  if (!filter.resize(steps + 1))
    return false;
  double sine = 0, cosine = 1, peak = besselI0(kaiserBeta * kaiserBeta);
  for (int step = 0; step <= steps; ++step) {
    double place = static_cast<double>(step) / steps;
    double window = besselI0(kaiserBeta * kaiserBeta * (1 - place * place)) / peak;
    filter[step] = step == 0 ? 1 : window * sine / (step * angle);
    sine =
        sine * stepCosine + std::exchange(cosine, cosine * stepCosine - sine * stepSine) * stepSine;
  }
  return true;
}

} // namespace

uint64_t resampledLength(size_t samples, uint32_t fromRate, uint32_t toRate) {
  return (uint64_t{samples} * toRate + fromRate - 1) / fromRate;
}

bool resample(Array<double> &samples, uint32_t fromRate, uint32_t toRate) {
  if (fromRate == toRate)
    return true;
  uint64_t length = resampledLength(samples.size(), fromRate, toRate);
  Array<double> filter, result;
  if (length > PTRDIFF_MAX || !result.resize(length) || !tabulateFilter(filter))
    return false;
  double gain = cutoff * std::min(fromRate, toRate) / fromRate;
  double radius = zeroCrossings / gain, tableStep = gain * stepsPerCrossing;
  for (size_t index = 0; index < result.size(); ++index) {
    double centre = static_cast<double>(index) * fromRate / toRate;
    auto first = static_cast<size_t>(std::max(centre - radius + 1, 0.0));
    auto end =
        static_cast<size_t>(std::min(centre + radius + 1, static_cast<double>(samples.size())));
    double sum = 0;
    for (size_t tap = first; tap < end; ++tap) {
      double place =
          __builtin_fabs(static_cast<double>(static_cast<ptrdiff_t>(tap)) - centre) * tableStep;
      int step = static_cast<int>(place);
      if (step < zeroCrossings * stepsPerCrossing)
        sum += samples[tap] * (filter[step] + (place - step) * (filter[step + 1] - filter[step]));
    }
    result[index] = sum * gain;
  }
  samples = std::move(result);
  return true;
}

} // namespace tfaot::runtime
