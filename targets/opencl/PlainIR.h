// The small part of LLVM IR that both SPIR 1.2 and SPIR-V 1.0 can say, and old drivers understand.

#pragma once

#include "targets/gpu/GpuTarget.h"
#include "targets/llvm/Backend.h"

namespace tfaot::opencl {

/// Turns scheduled kernels into IR that does not depend on the width of an address, and has:
///
///  - blocks in reverse post-order, which end in `br` or `ret`;
///  - scalar arithmetic, with vectors only as vec4s of memory;
///  - on `i1`, only `and`, `or`, `xor`, `select` and `phi`;
///  - one index in each `getelementptr`, and no constant expression;
///  - calls only of the intrinsics in Builtins.h.
///
/// It consumes the contents of `scheduled`.
std::unique_ptr<llvm::Module> lowerToPlainIR(mlir::ModuleOp scheduled, const GpuTarget &target,
                                             Backend &backend);

/// The size of the groups that a kernel of such IR is launched with.
uint32_t groupSizeOf(const llvm::Function &kernel);

} // namespace tfaot::opencl
