// Fourier transforms of complex and of real tensors, forward and back.

#include "compiler/algorithms/Fft.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Complex.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

using namespace mlir;
using namespace tfaot;

/// How many of the last axes an op transforms. The ND ops have none, and list their axes in
/// input 2.
using FftRank = std::optional<int64_t>;

static Fft fftOf(const Node &node, FftRank rank, const Tensor &x) {
  Fft fft{{}, Shape(x.shape())};
  if (rank) {
    fft.axes = llvm::to_vector(llvm::seq<int64_t>(-*rank, 0));
  } else {
    axisSetInput(node, 2, x.rank());
    fft.axes = node.integers(2);
  }
  if (fft.axes.empty())
    node.refuse("names no axes");
  for (int64_t &axis : fft.axes)
    axis = node.axis(axis, x.rank());
  if (node.inputCount() == 1)
    return fft;
  countedIndices(node, 1, std::ssize(fft.axes));
  for (auto [axis, length] : llvm::zip_equal(fft.axes, sizesInput(node, 1)))
    fft.shape[axis] = length;
  requireAddressable(node, fft.shape);
  return fft;
}

/// Only the ND ops pad. For the others, TensorFlow's Python adds a Pad.
static void requireLongEnough(const Node &node, FftRank rank, Indices given, Indices shape) {
  if (rank)
    for (auto [size, needed] : llvm::zip_equal(given, shape))
      node.require((size >= needed) | (size == 0),
                   "its input has a dimension of {0}, and fft_length needs {1}", {size, needed});
}

static void requirePrecision(const Node &node, StringRef name, const Tensor &x) {
  if (node.typeAttr(name) != x.dtype())
    node.refuse("its input and its result must have one precision");
}

static Results transformComplex(const Node &node, FftRank rank) {
  ComplexTensor z = complexInput(node, 0);
  return complexEdge(fftOf(node, rank, z.real).forward(z));
}

static Results invertComplex(const Node &node, FftRank rank) {
  ComplexTensor z = complexInput(node, 0);
  return complexEdge(fftOf(node, rank, z.real).inverse(z));
}

static Results transformReal(const Node &node, FftRank rank) {
  const Tensor &x = typedInput(node, 0, Takes::Floats);
  requirePrecision(node, "Tcomplex", x);
  Fft fft = fftOf(node, rank, x);
  requireLongEnough(node, rank, x.shape(), fft.shape);
  return complexEdge(fft.forwardReal(x));
}

static Results invertReal(const Node &node, FftRank rank) {
  ComplexTensor z = complexInput(node, 0);
  requirePrecision(node, "Treal", z.real);
  Fft fft = fftOf(node, rank, z.real);
  requireLongEnough(node, rank, z.shape(), fft.halfShape());
  return fft.inverseReal(z);
}

static const OpFamily fftOps([](OpTable &ops) {
  auto add = [&](const std::string &suffix, FftRank rank) {
    addComplexOnly(ops, "FFT" + suffix,
                   [=](const Node &node) { return transformComplex(node, rank); });
    addComplexOnly(ops, "IFFT" + suffix,
                   [=](const Node &node) { return invertComplex(node, rank); });
    addComplexOnly(ops, "RFFT" + suffix,
                   [=](const Node &node) { return transformReal(node, rank); });
    addComplexOnly(ops, "IRFFT" + suffix, [=](const Node &node) { return invertReal(node, rank); });
  };
  add("", 1);
  add("2D", 2);
  add("3D", 3);
  add("ND", std::nullopt);
});
