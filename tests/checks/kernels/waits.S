// In each kernel the load that is not waited for has v1 or s8 as its destination, and `v_mov_b32 v9` uses it.
#include "planted.inc"

kernel vector_load
  global_load_dword v1, v0, s[4:5]
#if !PLANTED
  wait_loads
#endif
  v_mov_b32 v9, v1
  wait_loads
  finish v9

kernel scalar_load
  s_load_dword s8, s[4:5], 0
#if !PLANTED
  wait_scalars
#endif
  v_mov_b32 v9, s8
  wait_scalars
  finish v9

// Leaves the work-item's input in its dword of LDS.
.macro stage
  global_load_dword v2, v0, s[4:5]
  wait_loads
  ds_write_b32 v0, v2
  wait_lds
.endm

kernel lds_load
  stage
  ds_read_b32 v1, v0
#if PLANTED
  wait_loads  // the wrong counter
#else
  wait_lds
#endif
  v_mov_b32 v9, v1
  wait_lds
  finish v9

kernel shuffle
  global_load_dword v2, v0, s[4:5]
  wait_loads
  ds_bpermute_b32 v1, v0, v2
#if !PLANTED
  wait_lds
#endif
  v_mov_b32 v9, v1
  wait_lds
  finish v9

kernel returning_atomic
  v_mov_b32 v2, 0
.if GENERATION >= 12
  global_atomic_add v1, v0, v2, s[4:5] th:TH_ATOMIC_RETURN
.elseif IS_CDNA3
  global_atomic_add v1, v0, v2, s[4:5] sc0
.else
  global_atomic_add v1, v0, v2, s[4:5] glc
.endif
#if !PLANTED
  wait_loads
#endif
  v_mov_b32 v9, v1
  wait_loads
  finish v9

kernel loads_in_order
  global_load_dword v2, v0, s[4:5]
  global_load_dword v1, v0, s[4:5]
  global_load_dword v3, v0, s[4:5]
  wait_loads 1 + PLANTED
  v_mov_b32 v8, v2
  v_mov_b32 v9, v1
  wait_loads
  finish v9

kernel lds_in_order
  stage
  ds_read_b32 v1, v0
  ds_write_b32 v0, v2 offset:512
  ds_read_b32 v3, v0
  wait_lds 2 + PLANTED
  v_mov_b32 v9, v1
  wait_lds
  finish v9

// The second may return first.
kernel scalars_out_of_order
  s_load_dword s8, s[4:5], 0
  s_load_dword s9, s[4:5], 4
  wait_scalars PLANTED
  v_mov_b32 v9, s8
  wait_scalars
  finish v9

// Where the two share a counter, the scalar load may be the one that returns.
kernel lds_before_scalar
  stage
  ds_read_b32 v1, v0
  s_load_dword s9, s[4:5], 0
  wait_lds PLANTED
  v_mov_b32 v9, v1
  wait_lds
  wait_scalars
  finish v9

// Right while stores share the loads' counter, which they do not from gfx10 on.
kernel store_after_load
  global_load_dword v1, v0, s[4:5]
  global_store_dword v0, v0, s[6:7]
  wait_loads PLANTED
  v_mov_b32 v9, v1
  wait_loads
  finish v9

// v[4:5] becomes the flat address of the work-item's dword of LDS.
.macro point_at_lds
  s_mov_b64 s[10:11], src_shared_base
  v_mov_b32 v4, v0
  v_mov_b32 v5, s11
.endm

kernel flat_from_lds
  stage
  point_at_lds
  flat_load_dword v1, v[4:5]
  wait_loads
#if !PLANTED
  wait_lds
#endif
  v_mov_b32 v9, v1
  wait_lds
  finish v9

// A flat load from LDS may overtake the global load before it.
kernel flat_out_of_order
  stage
  point_at_lds
  global_load_dword v1, v0, s[4:5]
  flat_load_dword v3, v[4:5]
  wait_loads PLANTED
  v_mov_b32 v9, v1
  wait_loads
  wait_lds
  finish v9

// The load may land after the move, and undo it.
kernel overwrite
  global_load_dword v2, v0, s[4:5]
  wait_loads
  global_load_dword v1, v0, s[6:7]
#if !PLANTED
  wait_loads
#endif
  v_mov_b32 v1, v2
  wait_loads
  finish v1

// The first turn has its wait, and the later ones lack it.
kernel prefetching_loop
  s_mov_b32 s10, 3
  global_load_dword v1, v0, s[4:5]
  wait_loads
1:
#if !PLANTED
  wait_loads
#endif
  v_mov_b32 v9, v1
  global_load_dword v1, v0, s[4:5]
  s_add_i32 s10, s10, -1
  s_cmp_lg_u32 s10, 0
  s_cbranch_scc1 1b
  wait_loads
  finish v9

kernel wait_jumped_over
  global_load_dword v1, v0, s[4:5]
  s_cmp_eq_u32 s4, s4
  s_cbranch_scc1 1f
  wait_loads
1:
#if !PLANTED
  wait_loads
#endif
  v_mov_b32 v9, v1
  wait_loads
  finish v9

// A wave's own LDS accesses stay in order.
kernel own_write
  global_load_dword v2, v0, s[4:5]
  wait_loads
  ds_write_b32 v0, v2
  ds_read_b32 v1, v0
  wait_lds
  finish v1

// Reverses 128 values.
kernel barrier_after_write
  global_load_dword v2, v0, s[4:5]
  v_xor_b32 v3, 508, v0
  wait_loads
  ds_write_b32 v0, v2
#if !PLANTED
  wait_lds
#endif
  barrier
  ds_read_b32 v1, v3
  wait_lds
  finish v1

.if GENERATION == 9
.macro load_into_lds
  s_mov_b32 m0, 0
  s_nop 0
  .if IS_CDNA3
    global_load_lds_dword v0, s[4:5]
  .else
    global_load_dword v0, s[4:5] lds
  .endif
.endm

// It writes LDS, yet counts as a vector load.
kernel direct_to_lds
  load_into_lds
#if PLANTED
  wait_lds
#else
  wait_loads
#endif
  ds_read_b32 v1, v0
  wait_lds
  wait_loads
  finish v1

// The first wave loads, and both read.
kernel direct_to_lds_for_others
  v_cmp_gt_u32 vcc, 256, v0
  v_and_b32 v3, 255, v0
  s_nop 4
  s_cbranch_vccz 1f
  load_into_lds
1:
#if !PLANTED
  wait_loads
#endif
  s_barrier
  wait_loads
  ds_read_b32 v1, v3
  wait_lds
  finish v1
.endif
