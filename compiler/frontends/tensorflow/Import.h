#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot::importer {

/// See `Frontend::importModel`.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>>
importModel(llvm::StringRef path, const ImportOptions &options, mlir::MLIRContext &context);

} // namespace tfaot::importer
