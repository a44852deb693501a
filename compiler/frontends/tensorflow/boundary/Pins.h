#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/tensorflow/graph/TensorInfo.h"

namespace tfaot::importer {

/// The Const node that `--set NAME=VALUE` puts in the place of a tensor. The value fills it.
llvm::Expected<proto::NodeDef> makePin(const ImportOptions::Pin &pin, const TensorInfo &info,
                                       mlir::MLIRContext &context);

} // namespace tfaot::importer
