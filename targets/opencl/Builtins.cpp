#include "targets/opencl/Builtins.h"

#include "llvm/IR/IntrinsicsSPIRV.h"

namespace tfaot::opencl {

namespace Intrinsic = llvm::Intrinsic;

constexpr Builtin kBuiltins[] = {
    // Fused where that is faster.
    {Intrinsic::fmuladd, "mad", 3, OpenCLLIB::Mad},
    {Intrinsic::fma, "fma", 3, OpenCLLIB::Fma},
    {Intrinsic::fabs, "fabs", 1, OpenCLLIB::Fabs},
    {Intrinsic::copysign, "copysign", 2, OpenCLLIB::Copysign},
    {Intrinsic::minnum, "fmin", 2, OpenCLLIB::Fmin},
    {Intrinsic::maxnum, "fmax", 2, OpenCLLIB::Fmax},
    {Intrinsic::sqrt, "sqrt", 1, OpenCLLIB::Sqrt},
    {Intrinsic::floor, "floor", 1, OpenCLLIB::Floor},
    {Intrinsic::ceil, "ceil", 1, OpenCLLIB::Ceil},
    {Intrinsic::trunc, "trunc", 1, OpenCLLIB::Trunc},
    {Intrinsic::roundeven, "rint", 1, OpenCLLIB::Rint},
    {Intrinsic::ctlz, "clz", 1, OpenCLLIB::Clz},
    {Intrinsic::spv_thread_id_in_group, "get_local_id", 1, spv::BuiltInLocalInvocationId},
    {Intrinsic::spv_group_id, "get_group_id", 1, spv::BuiltInWorkgroupId},
    {Intrinsic::spv_global_offset, "get_global_offset", 1, spv::BuiltInGlobalOffset},
    {Intrinsic::spv_workgroup_size, "get_local_size", 1, spv::BuiltInWorkgroupSize},
    {Intrinsic::spv_group_memory_barrier_with_group_sync, "barrier", 0, Barrier()},
};

const Builtin &Builtin::of(const llvm::Function &intrinsic) {
  for (const Builtin &builtin : kBuiltins)
    if (builtin.intrinsic == intrinsic.getIntrinsicID())
      return builtin;
  llvm::report_fatal_error("OpenCL has no function for " + intrinsic.getName());
}

} // namespace tfaot::opencl
