#pragma once
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef ulong size_t;
#define __WL_VECTOR(T, n) typedef T T##n __attribute__((ext_vector_type(n)));
#define __WL_VECTORS(T) __WL_VECTOR(T, 2) __WL_VECTOR(T, 3) __WL_VECTOR(T, 4) __WL_VECTOR(T, 8) __WL_VECTOR(T, 16)
__WL_VECTORS(int) __WL_VECTORS(uint) __WL_VECTORS(float) __WL_VECTORS(double)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define __WL_AXIS(f) (d == 0 ? f##_x() : d == 1 ? f##_y() : f##_z())
#define __WL static inline __attribute__((always_inline))
__WL size_t get_local_id(uint d) { return __WL_AXIS(__builtin_amdgcn_workitem_id); }
__WL size_t get_group_id(uint d) { return __WL_AXIS(__builtin_amdgcn_workgroup_id); }
__WL size_t get_local_size(uint d) { return __WL_AXIS(__builtin_amdgcn_workgroup_size); }
__WL size_t get_global_size(uint d) { return __WL_AXIS(__builtin_amdgcn_grid_size); }
__WL size_t get_global_id(uint d) { return get_group_id(d) * get_local_size(d) + get_local_id(d); }
__WL void barrier(uint flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
