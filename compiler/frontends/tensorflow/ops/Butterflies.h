// The fast Fourier transform, for lengths that have only small prime factors.

#pragma once

#include "compiler/frontends/tensorflow/ops/Spectra.h"

namespace tfaot {

bool hasOnlySmallFactors(int64_t length);

/// The first `count` elements of the spectrum, or more.
Signal byButterflies(const Signal &x, int64_t count);

} // namespace tfaot
