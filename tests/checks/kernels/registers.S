// Registers and loads as no compiler would leave them.
#include "planted.inc"

kernel accumulator
#if !PLANTED
  v_mov_b32 v2, 0
#endif
  global_load_dword v1, v0, s[4:5]
  wait_loads
  v_add3_u32 v2, v2, v1, v1
  v_mov_b32 v3, v2
  finish v3

kernel scalar_condition
#if !PLANTED
  s_mov_b32 s20, 0
#endif
  v_mov_b32 v1, 1
  s_cmp_eq_u32 s20, 0
  s_cbranch_scc1 1f
  v_mov_b32 v1, 2
1:
  finish v1

kernel address
#if !PLANTED
  v_mov_b32 v2, v0
#endif
  v_and_b32 v3, 124, v2
  global_load_dword v1, v3, s[4:5]
  wait_loads
  finish v1

// The `else` is missing, so lane 3 keeps whatever it had.
kernel one_side_of_a_branch
#if !PLANTED
  v_mov_b32 v1, 2
#endif
  s_bitset0_b32 exec_lo, 3
  v_mov_b32 v1, 1
  s_bitset1_b32 exec_lo, 3
  finish v1

kernel lane_read
  v_writelane_b32 v1, 7, 2
  s_nop 1
  v_readlane_b32 s20, v1, 2 + PLANTED
  s_nop 4
  v_mov_b32 v2, s20
  finish v2

// The high half of v1 is never set.
kernel shifted_out
  v_lshlrev_b32 v1, 16, v5
  v_or_b32 v1, 9, v1
  v_lshlrev_b32 v1, 16 - 8 * PLANTED, v1
  finish v1

// `in` has three dwords.
kernel widened_scalar_load
  s_load_dwordx4 s[8:11], s[4:5], 0
  wait_scalars
#if PLANTED
  v_mov_b32 v1, s11
#else
  v_mov_b32 v1, s10
#endif
  finish v1

// `in` has three bytes.
kernel widened_byte_load
  s_load_dword s8, s[4:5], 0
  wait_scalars
  v_bfe_u32 v1, s8, 16 + 8 * PLANTED, 8
  finish v1
