#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"
#include "compiler/frontends/tensorflow/proto/Types.h"
#include "runtime/abi/Manifest_generated.h"

namespace tfaot::importer {

/// Lists the nodes of the file, with as much of their outputs as it tells.
void describeOperations(const FlatGraph &graph, manifest::OriginalT &original);

std::unique_ptr<manifest::ValueT> makeValue(int type, const Shape &shape);

/// Makes sure that the operation has that output, and returns it.
manifest::ValueT &revealOutput(const FlatGraph &graph, Port port, manifest::OriginalT &original);

} // namespace tfaot::importer
