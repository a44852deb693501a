#pragma once

#include "compiler/frontends/tensorflow/Boundary.h"
#include "compiler/frontends/tensorflow/Frames.h"
#include "compiler/frontends/tensorflow/Guards.h"
#include "compiler/frontends/tensorflow/Subgraphs.h"

namespace tfaot::importer {

/// Adds a `graph.signature` to `module`. `boundary` lists every placeholder that its outputs need.
/// The nodes give up their attributes.
llvm::Error emitSignature(mlir::ModuleOp module, llvm::StringRef name, FlatGraph &graph,
                          const Boundary &boundary, const Frames &frames, const Guards &guards,
                          const Subgraphs &subgraphs);

} // namespace tfaot::importer
