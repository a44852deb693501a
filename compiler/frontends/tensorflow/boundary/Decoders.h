// A graph that is cut after its image or audio decoder still shows what the input means.

#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"
#include "dialects/graph/Graph.h"

namespace tfaot::importer {

/// Gives `input`, which is the node `placeholder`, its `pixelMean`, `pixelDeviation` and
/// `isSampleRate`.
void traceDecoder(const FlatGraph &graph, NodeId placeholder, graph::InputOp input);

} // namespace tfaot::importer
