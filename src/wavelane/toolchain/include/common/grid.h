// Where a work-item stands in its launch, and the barrier of its group.
#pragma once
#include "prelude.h"

#define __WL_ALONG(axis, builtin) (axis == 0 ? builtin##_x() : axis == 1 ? builtin##_y() : builtin##_z())
#define __WL_HIDDEN_ARGUMENTS(T) ((__WL_TABLE_POINTER T*)__builtin_amdgcn_implicitarg_ptr())

__WL_INLINE unsigned __wl_item_id(unsigned axis) { return __WL_ALONG(axis, __builtin_amdgcn_workitem_id); }
__WL_INLINE unsigned __wl_group_id(unsigned axis) { return __WL_ALONG(axis, __builtin_amdgcn_workgroup_id); }
__WL_INLINE unsigned __wl_grid_size(unsigned axis) { return __WL_ALONG(axis, __builtin_amdgcn_grid_size); }

#if __WL_CODE_OBJECT_VERSION >= 5
// The hidden arguments begin with three 32-bit counts of whole groups, three 16-bit group sizes
// and three 16-bit sizes of a last, partial group.
__WL_INLINE unsigned __wl_whole_groups(unsigned axis) { return __WL_HIDDEN_ARGUMENTS(unsigned)[axis]; }
__WL_INLINE unsigned __wl_group_size(unsigned axis) {
  return __WL_HIDDEN_ARGUMENTS(unsigned short)[6 + axis];
}
__WL_INLINE unsigned __wl_partial_group_size(unsigned axis) {
  return __WL_HIDDEN_ARGUMENTS(unsigned short)[9 + axis];
}
__WL_INLINE unsigned long __wl_grid_offset(unsigned axis) {
  return __WL_HIDDEN_ARGUMENTS(unsigned long)[5 + axis];
}
#else
__WL_INLINE unsigned __wl_group_size(unsigned axis) {
  return __WL_ALONG(axis, __builtin_amdgcn_workgroup_size);
}
__WL_INLINE unsigned __wl_whole_groups(unsigned axis) { return __wl_grid_size(axis) / __wl_group_size(axis); }
__WL_INLINE unsigned __wl_partial_group_size(unsigned axis) {
  return __wl_grid_size(axis) % __wl_group_size(axis);
}
__WL_INLINE unsigned long __wl_grid_offset(unsigned axis) {
  return __WL_HIDDEN_ARGUMENTS(unsigned long)[axis];
}
#endif

// The dispatch packet's second 16-bit field holds the number of dimensions.
__WL_INLINE unsigned __wl_dimensions(void) {
  return ((__WL_TABLE_POINTER unsigned short*)__builtin_amdgcn_dispatch_ptr())[1] & 3;
}

__WL_INLINE void __wl_group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
