// Lets one C source be a kernel for NVIDIA, for AMD and for the host.

#pragma once

#include "test/simulators/kernels/Shape.h"

#include <stdint.h>

#if defined(__NVPTX__) || defined(__AMDGCN__)
#define GLOBAL __attribute__((address_space(1)))
#define LOCAL static __attribute__((address_space(3), loader_uninitialized))
#else
#define GLOBAL
#define LOCAL static
#endif

#if defined(__NVPTX__)
#define ENTRY __attribute__((nvptx_kernel))
static inline uint32_t localId(void) { return __nvvm_read_ptx_sreg_tid_x(); }
static inline uint32_t groupId(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
static inline void barrier(void) { __syncthreads(); }
#elif defined(__AMDGCN__)
#define ENTRY __attribute__((amdgpu_kernel, visibility("protected")))
static inline uint32_t localId(void) { return __builtin_amdgcn_workitem_id_x(); }
static inline uint32_t groupId(void) { return __builtin_amdgcn_workgroup_id_x(); }
static inline void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define ENTRY
uint32_t localId(void);
uint32_t groupId(void);
void barrier(void);
#endif

#define KERNEL(name) ENTRY void name(GLOBAL const uint64_t *in, GLOBAL uint64_t *out)

static inline uint32_t globalId(void) { return groupId() * GroupSize + localId(); }
