// The features of speech: spectrograms, and their mel-frequency cepstral coefficients.

#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/MatMul.h"
#include "compiler/algorithms/Spectrogram.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

/// Keeps the logarithm of a silent band finite.
constexpr double kMinEnergy = 1e-12;
/// The mel scale is proportional to log(1 + hertz / this).
constexpr double kMelCorner = 700;

static int64_t countAttr(const Node &node, StringRef name, int64_t minimum) {
  int64_t count = node.intAttr(name);
  if (count < minimum || count > INT32_MAX)
    node.refuse(llvm::formatv("has {0}={1}, which must be at least {2} and fit in 32 bits", name,
                              count, minimum));
  return count;
}

static Results audioSpectrogram(const Node &node) {
  const Tensor &samples = typedInput(node, 0, Takes::Floats, /*rank=*/2);
  int64_t size = countAttr(node, "window_size", 2);
  int64_t stride = countAttr(node, "stride", 1);
  bool isSquared = node.boolAttr("magnitude_squared");
  if (samples.dtype() != DType::Float32)
    node.refuse(llvm::formatv("takes float32, and was given {0}", samples.dtype()));
  Index count = asExtent(max(samples.dim(0) - size + stride, 0) / stride);
  return spectrogram({samples, size, stride, count}, isSquared);
}

namespace {
/// Triangular bands that overlap by half, evenly spaced on the mel scale.
class MelBands {
public:
  MelBands(const Node &node, const Index &bins)
      : count(countAttr(node, "filterbank_channel_count", 1)),
        lower(node.floatAttr("lower_frequency_limit")),
        upper(node.floatAttr("upper_frequency_limit")) {
    if (bool ascend = lower >= 0 && upper > lower; !ascend)
      node.refuse("its frequency limits must ascend from 0 or more");
    Index rate = node.index(1);
    node.require(rate > 0, "the sample rate must be positive, and is {0}", rate);
    node.require(bins > 1, "its spectrogram needs two bins or more, and has {0}", bins);
    // On the host, where float64 makes these round as in TensorFlow.
    Expr hertz = 0.5 * convert(rate, DType::Float64) / convert(bins - 1, DType::Float64);
    auto binAt = [&](const Expr &place) {
      return Index::of(convert(min(place, convert(bins, DType::Float64)), DType::Int64));
    };
    first = binAt(1.5 + lower / hertz);
    last = binAt(upper / hertz);
    hertzPerBin = convert(hertz, DType::Float32);
  }

  Expr liesWithin(const Index &bins) const { return last < bins; }
  Expr covers(const Index &bin) const { return (bin >= first) & (bin <= last); }
  Expr weight(const Index &bin, const Index &band) const {
    double spacing = std::log1p((upper - lower) / (kMelCorner + lower)) / (count + 1.0);
    Expr above = Expr(bin).like(hertzPerBin) * hertzPerBin - lower;
    Expr place = apply<math::Log1pOp>(above / (kMelCorner + lower)) / spacing;
    return max(1 - abs(place - Expr(band + 1).like(place)), 0);
  }

  int64_t count;

private:
  double lower, upper;
  Index first, last;
  Expr hertzPerBin;
};
} // namespace

static Results mfcc(const Node &node) {
  const Tensor &power = node.input(0, /*rank=*/3);
  if (power.dtype() != DType::Float32)
    node.refuse(llvm::formatv("takes float32, and was given {0}", power.dtype()));
  MelBands bands(node, power.dim(2));
  int64_t coefficients = countAttr(node, "dct_coefficient_count", 1);
  if (coefficients > bands.count)
    node.refuse("asks for more coefficients than it has filterbank channels");

  Tensor amplitudes = map(power.shape(), [&](Indices i) {
    return select(bands.covers(i[2]), apply<math::SqrtOp>(power(i)), 0);
  });
  Tensor filters =
      map({power.dim(2), bands.count}, [&](Indices i) { return bands.weight(i[0], i[1]); });
  Tensor energies = timesMatrix(amplitudes, filters);
  Tensor logarithms = map(energies.shape(), [&](Indices i) {
    // TensorFlow gives zeros if the bands reach past the highest frequency.
    return select(bands.liesWithin(power.dim(2)), apply<math::LogOp>(max(energies(i), kMinEnergy)),
                  0);
  });
  Tensor cosines = map({bands.count, coefficients}, [&](Indices i) {
    Index period = 4 * bands.count;
    return rootOfUnity((2 * i[0] + 1) * i[1] % period, period, DType::Float32).real *
           std::sqrt(2.0 / bands.count);
  });
  return timesMatrix(logarithms, cosines);
}

static const OpFamily audioOps([](OpTable &ops) {
  ops.add("AudioSpectrogram", audioSpectrogram).needsRank(0, 2);
  ops.add("Mfcc", mfcc).needsRank(0, 3).needsRank(1, 0);
});
