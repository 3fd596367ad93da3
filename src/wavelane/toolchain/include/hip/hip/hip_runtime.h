#pragma once
#include <stddef.h>
#include <stdint.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(n, ...) __attribute__((amdgpu_flat_work_group_size(1, n)))
#define __WL_AXIS(a, value) \
  __declspec(property(get = get_##a)) unsigned a; \
  static __device__ __forceinline__ unsigned get_##a() { return value; }
#define __WL_INDEX(name, f) \
  struct __wl_##name { __WL_AXIS(x, f##_x()) __WL_AXIS(y, f##_y()) __WL_AXIS(z, f##_z()) }; \
  extern const __device__ __attribute__((weak)) __wl_##name name;
__WL_INDEX(threadIdx, __builtin_amdgcn_workitem_id)
__WL_INDEX(blockIdx, __builtin_amdgcn_workgroup_id)
__WL_INDEX(blockDim, __builtin_amdgcn_workgroup_size)
#define __wl_groups_x() ((const unsigned*)__builtin_amdgcn_implicitarg_ptr())[0]
#define __wl_groups_y() ((const unsigned*)__builtin_amdgcn_implicitarg_ptr())[1]
#define __wl_groups_z() ((const unsigned*)__builtin_amdgcn_implicitarg_ptr())[2]
__WL_INDEX(gridDim, __wl_groups)
constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE__;
__device__ __forceinline__ void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
template <class T> __device__ T atomicAdd(T* p, T v) {
  return __hip_atomic_fetch_add(p, v, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
