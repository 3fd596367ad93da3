// threadIdx and its kin, and what synchronises a block.
#pragma once
#include "../../common/grid.h"

struct dim3 {
  uint32_t x, y, z;
  __WL_ANYWHERE constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

#define __WL_AXIS(member, value)                              \
  __declspec(property(get = __get_##member)) unsigned member; \
  __WL_INLINE unsigned __get_##member() { return value; }

#define __WL_COORDINATES(name, along)                                                      \
  struct __wl_##name {                                                                     \
    __WL_AXIS(x, along(0))                                                                 \
    __WL_AXIS(y, along(1))                                                                 \
    __WL_AXIS(z, along(2))                                                                 \
    __device__ __forceinline__ operator dim3() const { return dim3(x, y, z); }             \
    template <class T> __device__ __forceinline__ operator HIP_vector_type<T, 3>() const { \
      return {x, y, z};                                                                    \
    }                                                                                      \
  };                                                                                       \
  static constexpr __device__ __attribute__((nodebug)) __wl_##name name{};

__WL_COORDINATES(threadIdx, __wl_item_id)
__WL_COORDINATES(blockIdx, __wl_group_id)
__WL_COORDINATES(blockDim, __wl_group_size)
__WL_COORDINATES(gridDim, __wl_whole_groups)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

__WL_INLINE unsigned __wl_threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__WL_INLINE unsigned __wl_rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__WL_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__WL_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__WL_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
__WL_INLINE void __syncthreads() { __wl_group_barrier(); }

__WL_INLINE int __syncthreads_count(int vote) {
  __shared__ int count;
  // The first barrier lets every thread finish reading the last count.
  __syncthreads();
  __hip_atomic_store(&count, 0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  if (vote) __hip_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  return count;
}

__WL_INLINE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__WL_INLINE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
