// Work-item functions, barriers and fences. These are few, so they are always defined.
#pragma once

__WL_INLINE uint get_work_dim(void) { return __wl_dimensions(); }
__WL_INLINE size_t get_local_id(uint axis) { return axis < 3 ? __wl_item_id(axis) : 0; }
__WL_INLINE size_t get_group_id(uint axis) { return axis < 3 ? __wl_group_id(axis) : 0; }
__WL_INLINE size_t get_global_offset(uint axis) { return axis < 3 ? __wl_grid_offset(axis) : 0; }
__WL_INLINE size_t get_global_size(uint axis) { return axis < 3 ? __wl_grid_size(axis) : 1; }
__WL_INLINE size_t get_enqueued_local_size(uint axis) { return axis < 3 ? __wl_group_size(axis) : 1; }

__WL_INLINE size_t get_local_size(uint axis) {
  if (axis >= 3) return 1;
  return __wl_group_id(axis) < __wl_whole_groups(axis) ? __wl_group_size(axis)
                                                       : __wl_partial_group_size(axis);
}

__WL_INLINE size_t get_num_groups(uint axis) {
  return axis < 3 ? __wl_whole_groups(axis) + (__wl_partial_group_size(axis) != 0) : 1;
}

__WL_INLINE size_t __wl_id_in_grid(uint axis) {
  return __wl_group_id(axis) * __wl_group_size(axis) + __wl_item_id(axis);
}
__WL_INLINE size_t get_global_id(uint axis) {
  return axis < 3 ? __wl_id_in_grid(axis) + __wl_grid_offset(axis) : 0;
}

__WL_INLINE size_t get_global_linear_id(void) {
  return (__wl_id_in_grid(2) * get_global_size(1) + __wl_id_in_grid(1)) * get_global_size(0) +
         __wl_id_in_grid(0);
}

__WL_INLINE size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

__WL_INLINE uint __wl_items_in_group(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

__WL_INLINE void barrier(cl_mem_fence_flags flags) { __wl_group_barrier(); }
__WL_INLINE void work_group_barrier(cl_mem_fence_flags flags) { __wl_group_barrier(); }
__WL_INLINE void mem_fence(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}
__WL_INLINE void read_mem_fence(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__WL_INLINE void write_mem_fence(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
}

#if __OPENCL_C_VERSION__ >= 200
#define __WL_FENCE(order, scope)                                                     \
  switch (scope) {                                                                   \
    case memory_scope_work_item: break;                                              \
    case memory_scope_sub_group: __builtin_amdgcn_fence(order, "wavefront"); break;  \
    case memory_scope_work_group: __builtin_amdgcn_fence(order, "workgroup"); break; \
    case memory_scope_device: __builtin_amdgcn_fence(order, "agent"); break;         \
    default: __builtin_amdgcn_fence(order, "");                                      \
  }

__WL_INLINE void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order == memory_order_acquire) __WL_FENCE(__ATOMIC_ACQUIRE, scope)
  if (order == memory_order_release) __WL_FENCE(__ATOMIC_RELEASE, scope)
  if (order == memory_order_acq_rel) __WL_FENCE(__ATOMIC_ACQ_REL, scope)
  if (order == memory_order_seq_cst) __WL_FENCE(__ATOMIC_SEQ_CST, scope)
}

__WL_INLINE void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  atomic_work_item_fence(flags, memory_order_release, scope);
  __wl_group_barrier();
  atomic_work_item_fence(flags, memory_order_acquire, scope);
}

__WL_INLINE void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  atomic_work_item_fence(flags, memory_order_release, scope);
  __wl_wave_barrier();
  atomic_work_item_fence(flags, memory_order_acquire, scope);
}
#endif
