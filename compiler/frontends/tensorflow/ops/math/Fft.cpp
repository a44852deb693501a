// Fourier transforms of complex and of real tensors, forward and back.

#include "compiler/algorithms/Fft.h"
#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

namespace {
/// What is transformed.
struct FourierDomain {
  /// A real signal's spectrum is symmetric, and only half of it is kept along the last of `axes`.
  Shape halfShape() const {
    const Index &length = shape[axes.back()];
    return replaced(shape, axes.back(), min(length / 2 + 1, length));
  }
  Expr inverseScale(DType dtype) const {
    Index count = 1;
    for (int64_t axis : axes)
      count = count * shape[axis];
    return 1 / convert(count, dtype);
  }

  SmallVector<int64_t> axes;
  /// The input's, with the lengths of the transforms.
  Shape shape;
};
} // namespace

static bool namesItsAxes(const Node &node) { return node.kind().ends_with("ND"); }

static int64_t fourierRank(StringRef kind) {
  return kind.ends_with("D") ? kind.drop_back().back() - '0' : 1;
}

static FourierDomain domainOf(const Node &node, const Tensor &x) {
  FourierDomain domain{{}, Shape(x.shape())};
  if (namesItsAxes(node)) {
    axisSetInput(node, 2, x.rank());
    domain.axes = node.integers(2);
  } else {
    domain.axes = llvm::to_vector(llvm::seq<int64_t>(-fourierRank(node.kind()), 0));
  }
  if (domain.axes.empty())
    node.refuse("names no axes");
  for (int64_t &axis : domain.axes)
    axis = node.axis(axis, x.rank());
  if (node.inputCount() == 1)
    return domain;
  countedIndices(node, 1, std::ssize(domain.axes));
  for (auto [axis, length] : llvm::zip_equal(domain.axes, sizesInput(node, 1)))
    domain.shape[axis] = length;
  requireAddressable(node, domain.shape);
  return domain;
}

/// Only the ND forms pad. For the others, TensorFlow's Python adds a Pad.
static Signal fittedTo(const Node &node, const ComplexTensor &z, Indices shape) {
  if (!namesItsAxes(node))
    for (auto [size, needed] : llvm::zip_equal(z.shape(), shape))
      node.require((size >= needed) | (size == 0),
                   "its input has a dimension of {0}, and fft_length needs {1}", {size, needed});
  return signalOf(z, shape);
}

static Signal withLastAxis(const Signal &x, int64_t axis) {
  auto exchanged = [=](Indices i) {
    return replaced(replaced(i, axis, i.back()), std::ssize(i) - 1, i[axis]);
  };
  return {exchanged(x.shape), x.dtype, [=](Indices i) { return x.at(exchanged(i)); }};
}

static Signal spectrumAlong(Signal x, ArrayRef<int64_t> axes) {
  for (int64_t axis : axes)
    x = withLastAxis(spectrum(withLastAxis(x, axis)), axis);
  return x;
}

static void requirePrecision(const Node &node, StringRef name, DType fallback, const Tensor &x) {
  if (node.typeAttr(name, fallback) != x.dtype())
    node.refuse("its input and its result must have one precision");
}

static Results transformComplex(const Node &node) {
  ComplexTensor z = complexInput(node, 0);
  FourierDomain domain = domainOf(node, z.real);
  return complexEdge(spectrumAlong(signalOf(z, domain.shape), domain.axes).stored());
}

/// The inverse is the forward transform between two conjugations.
static Results invertComplex(const Node &node) {
  ComplexTensor z = complexInput(node, 0);
  FourierDomain domain = domainOf(node, z.real);
  Signal x = conjugate(spectrumAlong(conjugate(signalOf(z, domain.shape)), domain.axes));
  return complexEdge(
      mapComplex(x.shape, [&](Indices i) { return x.at(i) * domain.inverseScale(x.dtype); }));
}

static Results transformReal(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  requirePrecision(node, "Tcomplex", DType::Complex64, x);
  FourierDomain domain = domainOf(node, x);
  int64_t last = domain.axes.back();
  Signal half =
      withLastAxis(halfSpectrum(withLastAxis(fittedTo(node, {x}, domain.shape), last)), last);
  return complexEdge(spectrumAlong(half, ArrayRef(domain.axes).drop_back()).stored());
}

static Results invertReal(const Node &node) {
  ComplexTensor z = complexInput(node, 0);
  requirePrecision(node, "Treal", DType::Float32, z.real);
  FourierDomain domain = domainOf(node, z.real);
  int64_t last = domain.axes.back();
  Signal half = spectrumAlong(conjugate(fittedTo(node, z, domain.halfShape())),
                              ArrayRef(domain.axes).drop_back());
  // The missing half would add the conjugate of this one, and so double the real part.
  ComplexTensor doubled = mapComplex(half.shape, [&](Indices i) -> Complex {
    Expr hasMirror = (i[last] > 0) & (2 * i[last] < domain.shape[last]);
    Complex z = half.at(i);
    return {select(hasMirror, z.real * 2, z.real), select(hasMirror, z.imaginary * 2, 0)};
  });
  Signal x = spectrumAlong(signalOf(doubled, domain.shape), last);
  return map(x.shape, [&](Indices i) { return x.at(i).real * domain.inverseScale(x.dtype); });
}

static const OpFamily fftOps([](OpTable &ops) {
  for (std::string rank : {"", "2D", "3D", "ND"}) {
    addComplexOnly(ops, "FFT" + rank, transformComplex);
    addComplexOnly(ops, "IFFT" + rank, invertComplex);
    addComplexOnly(ops, "RFFT" + rank, transformReal);
    addComplexOnly(ops, "IRFFT" + rank, invertReal);
  }
});
