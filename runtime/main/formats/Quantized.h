// Between a quantized tensor and the real numbers that it stands for.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Pixels.h"

namespace tfaot::runtime {

inline bool isQuantized(const tfaot_quantization &quantization) { return quantization.scale > 0; }

/// Turns floats into `type`, saturating. An array that has that type already is left as it is.
bool quantize(OwnedTensor &tensor, tfaot_type type, const tfaot_quantization &quantization,
              Error &error);
/// Gives float32. Returns false if memory ran out.
bool dequantize(const tfaot_tensor &tensor, const tfaot_quantization &quantization,
                OwnedTensor &real);

/// Most models of 8 bits are meant to get each pixel as a byte of its own, and their scales only
/// approximate that. So a scale that comes close is made exact.
PixelScale snapToBytes(const PixelScale &scale, tfaot_type type,
                       const tfaot_quantization &quantization);

} // namespace tfaot::runtime
