#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot {

/// Reads SavedModels, MetaGraphs with their checkpoints, and GraphDefs, as binary or as text.
const Frontend &tensorFlowFrontend();

} // namespace tfaot
