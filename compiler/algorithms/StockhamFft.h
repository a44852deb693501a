// The fast Fourier transform, for lengths that have only small prime factors.

#pragma once

#include "compiler/algorithms/Fft.h"

namespace tfaot {

bool hasOnlySmallFactors(int64_t length);

/// The first `count` elements of the spectrum, or more.
Signal stockham(const Signal &x, int64_t count);

/// The spectra of `signals` that are interleaved along the last axis.
Signal stockhamOfInterleaved(const Signal &x, int64_t signals);

} // namespace tfaot
