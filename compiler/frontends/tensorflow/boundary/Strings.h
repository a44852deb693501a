// Kernels cannot compute with strings. Most models use them only to decode or look up their inputs,
// and compile once they are cut after that.

#pragma once

#include "compiler/frontends/tensorflow/boundary/Boundary.h"
#include "compiler/frontends/tensorflow/graph/Branches.h"

namespace tfaot::importer {

/// If the outputs need strings, a message that names the ops and says how to do without them.
std::string adviseOnStrings(const FlatGraph &graph, llvm::ArrayRef<NodeId> order,
                            const Frames &frames, const Branches &branches,
                            const Boundary &boundary);

} // namespace tfaot::importer
