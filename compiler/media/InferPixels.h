// Finds the range of an image's numbers where the graph shows it.

#pragma once

#include "dialects/graph/Graph.h"
#include "runtime/abi/PixelOptions.h"

namespace tfaot {

/// Goes by the file's metadata or a decoder that was cut off, or else by the input's quantization,
/// or the normalization that it goes through.
std::optional<PixelScale> inferInputPixels(graph::InputOp input);

/// Goes by the activation or the clipping that bounds the output. Returns null if none does.
const PixelRange *inferOutputPixels(mlir::Value output);

} // namespace tfaot
