#pragma once

#include "targets/cpu/CpuTarget.h"

#include "mlir/IR/BuiltinOps.h"

namespace tfaot {

/// Rewrites each `codegen.look_up` as permutations where the table fits in four registers, and
/// elsewhere as a gather.
void expandLookUps(mlir::ModuleOp scheduled, const CpuTarget &target);

} // namespace tfaot
