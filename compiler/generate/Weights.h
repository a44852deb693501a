// Where the plans' constants lie in the artifact.

#pragma once

#include "compiler/package/Package.h"
#include "targets/cpu/HostProgram.h"

namespace tfaot {

using WeightPlaces = llvm::DenseMap<mlir::Attribute, WeightPlace>;

/// Stores each constant once, in order of first use.
WeightPlaces layOutWeights(llvm::ArrayRef<mlir::ModuleOp> plans, PackageContents &contents);

/// Fills in the manifest's `lookup_tables`.
void listLookupTables(mlir::ModuleOp plan, const WeightPlaces &places,
                      manifest::ManifestT &manifest);

} // namespace tfaot
