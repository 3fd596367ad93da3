// What grid.h and math/native.h provide on later chips, for TeraScale.
#pragma once
#include "prelude.h"

#define __WL_INTRINSIC(Result, name, intrinsic, ...) Result __wl_r600_##name(__VA_ARGS__) __asm(intrinsic);
#define __WL_TRIPLE(name, intrinsic)                                                    \
  __WL_INTRINSIC(unsigned, name##_x, "llvm.r600.read." intrinsic ".x", void)            \
  __WL_INTRINSIC(unsigned, name##_y, "llvm.r600.read." intrinsic ".y", void)            \
  __WL_INTRINSIC(unsigned, name##_z, "llvm.r600.read." intrinsic ".z", void)            \
  __WL_INLINE unsigned __wl_##name(unsigned axis) {                                     \
    return axis == 0 ? __wl_r600_##name##_x()                                           \
                     : axis == 1 ? __wl_r600_##name##_y() : __wl_r600_##name##_z();     \
  }

__WL_TRIPLE(item_id, "tidig")
__WL_TRIPLE(group_id, "tgid")
__WL_TRIPLE(grid_size, "global.size")
__WL_TRIPLE(group_size, "local.size")
__WL_TRIPLE(whole_groups, "ngroups")
__WL_INLINE unsigned __wl_partial_group_size(unsigned axis) { return 0; }

#define __WL_IMPLICIT_ARGUMENTS ((__attribute__((address_space(7))) unsigned*)__builtin_r600_implicitarg_ptr())
__WL_INLINE unsigned __wl_dimensions(void) { return __WL_IMPLICIT_ARGUMENTS[0]; }
__WL_INLINE unsigned __wl_grid_offset(unsigned axis) { return __WL_IMPLICIT_ARGUMENTS[1 + axis]; }

__WL_INTRINSIC(void, barrier, "llvm.r600.group.barrier", void)
__WL_INLINE void __wl_group_barrier(void) { __wl_r600_barrier(); }

// A wave's accesses take effect in order.
#define __builtin_amdgcn_fence(order, scope) ((void)0)

#define __WL_TURN 6.28318531f
#define __builtin_amdgcn_sinf(turns) __builtin_sinf((turns) * __WL_TURN)
#define __builtin_amdgcn_cosf(turns) __builtin_cosf((turns) * __WL_TURN)
#define __builtin_amdgcn_rcpf(x) (1 / (x))
#define __builtin_amdgcn_sqrtf __builtin_sqrtf
#define __builtin_amdgcn_rsqf __builtin_r600_recipsqrt_ieeef
#define __builtin_amdgcn_exp2f __builtin_exp2f
#define __builtin_amdgcn_logf __builtin_log2f

// Denormals count as zero here.
__WL_INLINE int __wl_frexp_exp(float x) {
  return x == 0 ? 0 : (__builtin_astype(x, int) >> 23 & 0xff) - 126;
}
__WL_INLINE float __wl_frexp_mant(float x) {
  return x == 0 ? x : __builtin_astype(__builtin_astype(x, unsigned) & 0x807fffff | 0x3f000000, float);
}
#define __builtin_amdgcn_frexp_expf __wl_frexp_exp
#define __builtin_amdgcn_frexp_mantf __wl_frexp_mant
