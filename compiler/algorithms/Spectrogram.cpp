// TensorFlow transforms in float64. In float32 the quiet bins beside a loud one would be noise,
// which the logarithm that usually follows makes as large as the signal. CPUs use float64 too, and
// GPUs, which may lack it, use double-word arithmetic.

#include "compiler/algorithms/Spectrogram.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/algorithms/DoubleWord.h"
#include "compiler/algorithms/Fft.h"
#include "compiler/algorithms/Fork.h"

using namespace mlir;
using namespace tfaot;

static Index paddedLength(const AudioFrames &frames) { return llvm::PowerOf2Ceil(frames.size); }

static Shape frameShape(const AudioFrames &frames) { return {frames.samples.dim(1), frames.count}; }

/// `i` is a channel, a frame and a time in it.
static Expr sampleAt(const AudioFrames &frames, Indices i) {
  return frames.samples.readIf(i[2] < frames.size, {i[1] * frames.stride + i[2], i[0]}, 0);
}

static Expr hann(const Index &time, int64_t size) {
  return (1 - rootOfUnity(time, size, DType::Float64).real) / 2;
}

static Tensor magnitudes(const AudioFrames &frames, bool isSquared,
                         function_ref<Complex(Indices)> bin) {
  return map(joined(frameShape(frames), paddedLength(frames) / 2 + 1), [&](Indices i) {
    Complex precise = bin(i);
    Complex z{convert(precise.real, DType::Float32), convert(precise.imaginary, DType::Float32)};
    return isSquared ? (z * conjugate(z)).real : abs(z);
  });
}

static Tensor spectrogramInFloat64(const AudioFrames &frames, bool isSquared) {
  Tensor window = map(Index(frames.size), [&](Indices i) { return hann(i[0], frames.size); });
  auto windowed = [&](Indices i) -> Complex {
    Expr sample = convert(sampleAt(frames, i), DType::Float64);
    return {sample * window.readPadded(i[2], 0), Expr(0).like(sample)};
  };
  Shape shape = joined(frameShape(frames), paddedLength(frames));
  return magnitudes(frames, isSquared, halfSpectrum({shape, DType::Float64, windowed}).at);
}

namespace {
/// A table that constant folding computes, so that no device meets its float64.
class DoubleWordTable {
public:
  DoubleWordTable(const Index &size, function_ref<Expr(const Index &)> entry)
      : high(map(size, [&](Indices i) { return DoubleWord::fromFloat64(entry(i[0])).high; })),
        low(map(size, [&](Indices i) { return DoubleWord::fromFloat64(entry(i[0])).low; })) {}

  DoubleWord operator[](const Index &at) const {
    return {high.readPadded(at, 0), low.readPadded(at, 0)};
  }

private:
  Tensor high, low;
};

} // namespace

/// A complex double-word signal has these planes on its first axis. A low word follows its high
/// one.
constexpr int kRealPlane = 0, kImaginaryPlane = 2, kPlanes = 4;

/// Stockham's transform of radix 2, along the last axis. Each iteration joins pairs of transforms
/// of length `span`.
static Tensor transformDoubleWords(const Tensor &signal) {
  const Index &length = signal.dim(-1);
  Index half = length / 2;
  auto root = [&](const Index &step) { return rootOfUnity(step, length, DType::Float64); };
  DoubleWordTable cosines(half, [&](const Index &step) { return root(step).real; });
  DoubleWordTable sines(half, [&](const Index &step) { return root(step).imaginary; });
  return forGrowingSpans(1, 2, length, signal, [&](const Index &span, const Tensor &x) {
    auto butterfly = [&](Indices i, ArrayRef<Buffer> y) {
      auto at = [&](int plane, const Index &time) {
        return joined(Index(plane), i.drop_back(), time);
      };
      auto read = [&](int plane, const Index &time) {
        return DoubleWord{x(at(plane, time)), x(at(plane + 1, time))};
      };
      Index frequency = i.back() % span;
      auto writePair = [&](int plane, const DoubleWord &odd) {
        DoubleWord even = read(plane, i.back());
        Index time = 2 * i.back() - frequency;
        for (const DoubleWord &result : {even + odd, even - odd}) {
          y[0].store(at(plane, time), result.high);
          y[0].store(at(plane + 1, time), result.low);
          time += span;
        }
      };
      DoubleWord cosine = cosines[frequency * (half / span)];
      DoubleWord sine = sines[frequency * (half / span)];
      DoubleWord real = read(kRealPlane, i.back() + half);
      DoubleWord imaginary = read(kImaginaryPlane, i.back() + half);
      writePair(kRealPlane, real * cosine - imaginary * sine);
      writePair(kImaginaryPlane, real * sine + imaginary * cosine);
    };
    Shape butterflies = joined(x.shape().drop_front().drop_back(), half);
    return serial(butterflies, emptyTensor(x.shape(), x.dtype()), butterfly).front();
  });
}

static Tensor spectrogramInDoubleWords(const AudioFrames &frames, bool isSquared) {
  DoubleWordTable window(frames.size, [&](const Index &time) { return hann(time, frames.size); });
  Shape shape = joined(Index(kPlanes), frameShape(frames), paddedLength(frames));
  Tensor bins = transformDoubleWords(map(shape, [&](Indices i) {
    DoubleWord x = DoubleWord::exactly(sampleAt(frames, i.drop_front())) * window[i.back()];
    return select(i[0] == kRealPlane, x.high, select(i[0] == kRealPlane + 1, x.low, 0));
  }));
  return magnitudes(frames, isSquared, [&](Indices i) -> Complex {
    return {bins(joined(Index(kRealPlane), i)), bins(joined(Index(kImaginaryPlane), i))};
  });
}

Tensor tfaot::spectrogram(const AudioFrames &frames, bool isSquared) {
  return onCpuOrGpu([&] { return spectrogramInFloat64(frames, isSquared); },
                    [&] { return spectrogramInDoubleWords(frames, isSquared); });
}
