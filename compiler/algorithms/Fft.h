// The discrete Fourier transform, of any length.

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

} // namespace tfaot
