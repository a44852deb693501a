// A short transform is a product with a matrix, and the usual long ones are made of butterflies.
// Cooley and Tukey's split takes off a larger factor, and Bluestein's convolution serves a length
// that has none to take or is not yet known.

#include "compiler/algorithms/Fft.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/StockhamFft.h"

using namespace mlir;
using namespace tfaot;

/// The real matrix of this length is the largest that constant folding always stores.
constexpr int64_t kMaxRadix = 64;
/// The cube of a number with this many bits is beyond the size of any tensor.
constexpr int kCubeRootBits = 17;

using Transform = function_ref<Signal(const Signal &)>;

Signal tfaot::signalOf(const ComplexTensor &z, Indices shape) {
  return {Shape(shape), z.real.dtype(), [=](Indices i) -> Complex {
            Expr real = z.real.readPadded(i, 0);
            return {real, z.imaginary.exists() ? z.imaginary.readPadded(i, 0) : Expr(0).like(real)};
          }};
}

Signal tfaot::conjugate(const Signal &x) {
  return {x.shape, x.dtype, [=](Indices i) { return conjugate(x.at(i)); }};
}

/// With both parts of a signal in one row, this is a single real contraction.
static Signal dftByMatMul(const Signal &x) {
  const Index &n = x.length();
  Indices batch = Indices(x.shape).drop_back();
  Tensor parts = map(joined(batch, Index(2), n), [&](Indices i) {
    return x.at(joined(i.drop_back(2), i.back())).part(i[batch.size()]);
  });
  Tensor roots = map({2, n, 2, n}, [&](Indices i) {
    Complex root = rootOfUnity(i[1] * i[3] % n, n, x.dtype);
    return select(i[0] == 0, root, timesI(root)).part(i[2]);
  });
  Tensor rows = reshape(parts, {product(batch), 2 * n});
  Tensor matrix = reshape(roots, {2 * n, 2 * n});
  Tensor sums = contract(rows.shape(), 2 * n, [&](Indices i, Indices k) {
    return std::pair{rows({i[0], k[0]}), matrix({k[0], i[1]})};
  });
  return {x.shape, x.dtype, [y = reshape(sums, parts.shape())](Indices i) -> Complex {
            auto part = [&](const Index &which) {
              return y(joined(i.drop_back(), which, i.back()));
            };
            return {part(0), part(1)};
          }};
}

/// Sees the signal as a matrix, and transforms its columns and then, by `rest`, its rows.
static Signal cooleyTukey(const Signal &x, const Index &rows, const Index &columns,
                          Transform rest) {
  Indices batch = Indices(x.shape).drop_back();
  size_t rank = batch.size();
  Signal first = dftByMatMul({joined(batch, columns, rows), x.dtype, [&](Indices i) {
                                return x.at(joined(i.drop_back(2), i.back() * columns + i[rank]));
                              }});
  ComplexTensor twiddles = mapComplex(
      {rows, columns}, [&](Indices i) { return rootOfUnity(i[0] * i[1], x.length(), x.dtype); });
  Signal second =
      rest({joined(batch, rows, columns), x.dtype, [&](Indices i) {
              return first.at(joined(i.drop_back(2), i.back(), i[rank])) * twiddles(i.take_back(2));
            }});
  return {x.shape, x.dtype, [=](Indices i) {
            return second.at(joined(i.drop_back(), i.back() % rows, i.back() / rows));
          }};
}

/// Since 2jk = j² + k² - (k - j)², the transform is a convolution with a chirp. That is done by
/// transforms of any `length` from 2n - 1 on.
static Signal bluestein(const Signal &x, const Index &length, Transform transform) {
  const Index &n = x.length();
  ComplexTensor chirp = mapComplex(n, [&](Indices i) {
    Expr j = convert(i[0], DType::UInt64);
    return rootOfUnity(j * j % convert(2 * n, DType::UInt64), 2 * n, x.dtype);
  });
  Signal filter =
      transform({{length}, x.dtype, [&](Indices i) {
                   return conjugate(signalOf(chirp, length).at(min(i[0], length - i[0])));
                 }});
  ComplexTensor chirped = mapComplex(x.shape, [&](Indices i) { return x.at(i) * chirp(i.back()); });
  Signal there = transform(signalOf(chirped, joined(Indices(x.shape).drop_back(), length)));
  Signal back = transform({there.shape, x.dtype, [&](Indices i) {
                             return conjugate(there.at(i) * filter.at(i.back()));
                           }});
  return {x.shape, x.dtype, [=](Indices i) {
            return conjugate(back.at(i)) * chirp(i.back()) * (1 / convert(length, back.dtype));
          }};
}

/// The least positive number whose cube is `size` or more.
static Index cubeRootAbove(const Index &size) {
  Expr below = Index(0);
  for (int bit = kCubeRootBits - 1; bit >= 0; --bit) {
    Expr more = below + (1 << bit);
    below = select(more * more * more < Expr(size), more, below);
  }
  return asExtent(Index::of(below)) + 1;
}

/// The number of stages has to be fixed, but their radix need not be.
static Signal ofUnknownLength(const Signal &x) {
  Index radix = cubeRootAbove(2 * x.length() - 1);
  auto ofSquare = [&](const Signal &y) { return cooleyTukey(y, radix, radix, dftByMatMul); };
  auto ofCube = [&](const Signal &y) { return cooleyTukey(y, radix, radix * radix, ofSquare); };
  return bluestein(x, radix * radix * radix, ofCube);
}

Signal tfaot::spectrum(const Signal &x) {
  std::optional<int64_t> n = x.length().constant();
  if (!n)
    return ofUnknownLength(x);
  if (*n <= 1)
    return x;
  if (*n <= kMaxRadix)
    return dftByMatMul(x);
  if (hasOnlySmallFactors(*n))
    return stockham(x, *n);
  // Stages cost least where their radices are about equal.
  for (int64_t radix = kMaxRadix; radix > 1; --radix)
    if (*n % radix == 0 && radix * radix <= 2 * *n)
      return cooleyTukey(x, radix, *n / radix, spectrum);
  return bluestein(x, llvm::PowerOf2Ceil(2 * *n - 1), spectrum);
}

Signal tfaot::halfSpectrum(const Signal &x) {
  int64_t n = x.length().constant().value_or(0);
  Signal half = n > kMaxRadix && hasOnlySmallFactors(n) ? stockham(x, (n / 2) + 1) : spectrum(x);
  half.shape.back() = min(x.length() / 2 + 1, x.length());
  return half;
}

static Signal withLastAxis(const Signal &x, int64_t axis) {
  auto exchanged = [=](Indices i) {
    return replaced(replaced(i, axis, i.back()), std::ssize(i) - 1, i[axis]);
  };
  return {exchanged(x.shape), x.dtype, [=](Indices i) { return x.at(exchanged(i)); }};
}

static Signal reshaped(const Signal &x, int64_t axis, Indices tail) {
  return {joined(Indices(x.shape).take_front(axis), tail), x.dtype,
          [=, tail = Shape(tail)](Indices i) {
            Index position = linearize(i.drop_front(axis), tail);
            return x.at(joined(i.take_front(axis),
                               delinearize(position, Indices(x.shape).drop_front(axis))));
          }};
}

/// Along an earlier axis, butterflies take vectors of the later ones, and nothing is transposed.
static Signal spectrumAlongOne(const Signal &x, int64_t axis) {
  constexpr int64_t kMinInterleaved = 8;
  Indices tail = Indices(x.shape).drop_front(axis);
  int64_t length = tail.front().constant().value_or(0);
  int64_t signals = product(tail.drop_front()).constant().value_or(0);
  if (length < 2 || !hasOnlySmallFactors(length) || signals < kMinInterleaved)
    return withLastAxis(spectrum(withLastAxis(x, axis)), axis);
  return reshaped(stockhamOfInterleaved(reshaped(x, axis, product(tail)), signals), axis, tail);
}

static Signal spectrumAlong(Signal x, ArrayRef<int64_t> axes) {
  for (int64_t axis : axes)
    x = spectrumAlongOne(x, axis);
  return x;
}

static Expr inverseScale(const Fft &fft, DType dtype) {
  Index count = 1;
  for (int64_t axis : fft.axes)
    count = count * fft.shape[axis];
  return 1 / convert(count, dtype);
}

Shape Fft::halfShape() const {
  const Index &length = shape[axes.back()];
  return replaced(shape, axes.back(), min(length / 2 + 1, length));
}

ComplexTensor Fft::forward(const ComplexTensor &z) const {
  return spectrumAlong(signalOf(z, shape), axes).stored();
}

/// The inverse is the forward transform between two conjugations.
ComplexTensor Fft::inverse(const ComplexTensor &z) const {
  Signal x = conjugate(spectrumAlong(conjugate(signalOf(z, shape)), axes));
  return mapComplex(x.shape, [&](Indices i) { return x.at(i) * inverseScale(*this, x.dtype); });
}

ComplexTensor Fft::forwardReal(const Tensor &x) const {
  int64_t last = axes.back();
  Signal half = withLastAxis(halfSpectrum(withLastAxis(signalOf({x}, shape), last)), last);
  return spectrumAlong(half, ArrayRef(axes).drop_back()).stored();
}

Tensor Fft::inverseReal(const ComplexTensor &z) const {
  int64_t last = axes.back();
  Signal half = spectrumAlong(conjugate(signalOf(z, halfShape())), ArrayRef(axes).drop_back());
  // The missing half would add the conjugate of this one, and so double the real part.
  ComplexTensor doubled = mapComplex(half.shape, [&](Indices i) -> Complex {
    Expr hasMirror = (i[last] > 0) & (2 * i[last] < shape[last]);
    Complex bin = half.at(i);
    return {select(hasMirror, bin.real * 2, bin.real), select(hasMirror, bin.imaginary * 2, 0)};
  });
  Signal x = spectrumAlong(signalOf(doubled, shape), last);
  return map(x.shape, [&](Indices i) { return x.at(i).real * inverseScale(*this, x.dtype); });
}
