// The fast Fourier transform (FFT), of any length.

#pragma once

#include "compiler/algorithms/Complex.h"

namespace tfaot {

/// A complex tensor that is not stored. Its formula goes into whatever reads it, so a transform's
/// windows, twiddles and permutations need no passes of their own.
struct Signal {
  const Index &length() const { return shape.back(); }
  ComplexTensor stored() const { return mapComplex(shape, at); }

  Shape shape;
  /// Of its parts.
  DType dtype;
  std::function<Complex(Indices)> at;
};

/// `z` cropped to `shape`, or padded with zeros. A real tensor has no `imaginary`.
Signal signalOf(const ComplexTensor &z, Indices shape);
Signal conjugate(const Signal &x);

/// The forward transform along the last axis.
Signal spectrum(const Signal &x);
/// Its elements up to the middle one, which for a real signal determine the rest.
Signal halfSpectrum(const Signal &x);

/// The transforms of whole tensors, along some of their axes. An input is cropped or padded with
/// zeros to the shape that it needs.
struct Fft {
  ComplexTensor forward(const ComplexTensor &z) const;
  ComplexTensor inverse(const ComplexTensor &z) const;
  /// Gives `halfShape`.
  ComplexTensor forwardReal(const Tensor &x) const;
  /// Takes `halfShape`.
  Tensor inverseReal(const ComplexTensor &z) const;

  /// A real signal's spectrum is symmetric, so only half of it is kept along the last of `axes`.
  Shape halfShape() const;

  llvm::SmallVector<int64_t> axes;
  /// The signal's, with the lengths of the transforms.
  Shape shape;
};

} // namespace tfaot
