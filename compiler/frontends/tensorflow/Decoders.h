// A graph that is cut after its decoder of pictures or sound still shows what the input means.

#pragma once

#include "dialects/graph/Graph.h"

namespace tfaot {

/// On a `graph.input`: a pixel p, from 0 to 255, would have reached it as (p - mean) / deviation.
constexpr llvm::StringLiteral kPixelMeanAttr = "pixel_mean";
constexpr llvm::StringLiteral kPixelDeviationAttr = "pixel_deviation";
/// On a `graph.input` that would have been the sample rate of a WAV file.
constexpr llvm::StringLiteral kSampleRateAttr = "is_sample_rate";

namespace importer {

class FlatGraph;

/// Sets those attributes on `input`, which is the node `placeholder`.
void traceDecoder(const FlatGraph &graph, unsigned placeholder, graph::InputOp input);

} // namespace importer
} // namespace tfaot
