#pragma once

#include "compiler/import/Inliner.h"
#include "compiler/import/ReadModel.h"

namespace tfaot::importer {

/// Turns the variables among the pruned `nodes` into constants, with the values that loading the
/// model would give them. Fails if one of the nodes changes a variable.
llvm::Error freezeVariables(FlatGraph &graph, llvm::ArrayRef<NodeId> nodes, const Model &model,
                            Inliner &inliner, mlir::MLIRContext &context);

} // namespace tfaot::importer
