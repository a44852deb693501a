#include "targets/opencl/Builtins.h"

#include "llvm/IR/IntrinsicsSPIRV.h"

namespace tfaot::opencl {

constexpr Builtin kBuiltins[] = {
    // Fused where that is faster.
    {llvm::Intrinsic::fmuladd, "mad", 3, OpenCLLIB::Mad},
    {llvm::Intrinsic::fma, "fma", 3, OpenCLLIB::Fma},
    {llvm::Intrinsic::fabs, "fabs", 1, OpenCLLIB::Fabs},
    {llvm::Intrinsic::copysign, "copysign", 2, OpenCLLIB::Copysign},
    {llvm::Intrinsic::minnum, "fmin", 2, OpenCLLIB::Fmin},
    {llvm::Intrinsic::maxnum, "fmax", 2, OpenCLLIB::Fmax},
    {llvm::Intrinsic::sqrt, "sqrt", 1, OpenCLLIB::Sqrt},
    {llvm::Intrinsic::floor, "floor", 1, OpenCLLIB::Floor},
    {llvm::Intrinsic::ceil, "ceil", 1, OpenCLLIB::Ceil},
    {llvm::Intrinsic::trunc, "trunc", 1, OpenCLLIB::Trunc},
    {llvm::Intrinsic::roundeven, "rint", 1, OpenCLLIB::Rint},
    {llvm::Intrinsic::ctlz, "clz", 1, OpenCLLIB::Clz},
    {llvm::Intrinsic::spv_thread_id_in_group, "get_local_id", 1, spv::BuiltInLocalInvocationId},
    {llvm::Intrinsic::spv_group_id, "get_group_id", 1, spv::BuiltInWorkgroupId},
    {llvm::Intrinsic::spv_global_offset, "get_global_offset", 1, spv::BuiltInGlobalOffset},
    {llvm::Intrinsic::spv_workgroup_size, "get_local_size", 1, spv::BuiltInWorkgroupSize},
    {llvm::Intrinsic::spv_group_memory_barrier_with_group_sync, "barrier", 0, Barrier()},
};

const Builtin &Builtin::of(const llvm::Function &intrinsic) {
  for (const Builtin &builtin : kBuiltins)
    if (builtin.intrinsic == intrinsic.getIntrinsicID())
      return builtin;
  llvm::report_fatal_error("OpenCL has no function for " + intrinsic.getName());
}

} // namespace tfaot::opencl
