#pragma once

#include "compiler/frontends/tensorflow/boundary/Boundary.h"
#include "compiler/frontends/tensorflow/graph/Branches.h"
#include "compiler/frontends/tensorflow/graph/Guards.h"
#include "compiler/frontends/tensorflow/graph/Subgraphs.h"

namespace tfaot::importer {

/// What the analyses have found about a pruned graph.
struct GraphAnalyses {
  const Frames &frames;
  const Branches &branches;
  const Guards &guards;
  const Subgraphs &subgraphs;
};

/// Adds a `graph.signature` to `module`. `boundary` lists every placeholder that its outputs need.
/// The nodes give up their attributes.
llvm::Error emitSignature(mlir::ModuleOp module, llvm::StringRef name, FlatGraph &graph,
                          const Boundary &boundary, const GraphAnalyses &analyses);

} // namespace tfaot::importer
