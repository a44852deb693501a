// Fills in the parts of the manifest that follow from the IR.

#pragma once

#include "compiler/package/Package.h"

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// From a module of primitives.
void describeSignatures(mlir::ModuleOp lowered, manifest::ManifestT &manifest);

/// Also puts the state's first values after the weights, which must have been laid out.
void describeState(mlir::ModuleOp lowered, PackageContents &contents);

/// `firstFunction` is where its host programs start among the program's entries.
std::unique_ptr<manifest::PlanT> describePlan(mlir::ModuleOp plan, size_t firstFunction);

/// Adds the messages of the plan's numbered checks that the manifest does not have yet.
void describeChecks(mlir::ModuleOp plan, manifest::ManifestT &manifest);

/// Gives each of a tuner's trials a copy of the manifest, which must be complete by now.
void packTrials(PackageContents &contents);

} // namespace tfaot
