#pragma once

#include "compiler/frontends/tensorflow/files/ReadModel.h"
#include "compiler/frontends/tensorflow/graph/Inliner.h"

namespace tfaot::importer {

/// Gives each variable among the pruned `nodes` the attribute "value", with what loading the model
/// would put in it. Without a checkpoint they get none. Gives `module` the checkpoint's
/// fingerprint.
llvm::Error loadVariables(FlatGraph &graph, llvm::ArrayRef<NodeId> nodes, const Model &model,
                          Inliner &inliner, mlir::ModuleOp module);

} // namespace tfaot::importer
