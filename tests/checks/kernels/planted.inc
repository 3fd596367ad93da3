// Assembly is built twice: with PLANTED as 1 it has its bugs, and with 0 it is correct.
// A kernel takes two pointers, `in` and `out`. It starts with those in s[4:5] and s[6:7], and with four
// times the work-item's number in v0. Newer assemblers accept the older mnemonics.

.set GENERATION, .amdgcn.gfx_generation_number
.set IS_CDNA3, GENERATION == 9 && .amdgcn.gfx_generation_minor >= 4

.macro waiter name, combined, separate
  .macro \name count=0
    .if GENERATION >= 12
      \separate \count
    .else
      s_waitcnt \combined(\count)
    .endif
  .endm
.endm
waiter wait_loads, vmcnt, s_wait_loadcnt
waiter wait_lds, lgkmcnt, s_wait_dscnt
waiter wait_scalars, lgkmcnt, s_wait_kmcnt

.macro barrier
  .if GENERATION >= 12
    s_barrier_signal -1
    s_barrier_wait -1
  .else
    s_barrier
  .endif
.endm

.macro kernel name
  .rodata
  .p2align 6
  .amdhsa_kernel \name
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_group_segment_fixed_size 1024
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 32
#if defined(__gfx942__)
    .amdhsa_accum_offset 16
#elif !defined(__GFX9__)
    .amdhsa_wavefront_size32 1
#endif
  .end_amdhsa_kernel
  .text
  .globl \name
  .p2align 8
  .type \name,@function
\name:
  s_load_dwordx4 s[4:7], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  wait_scalars
.endm

.macro finish result
  global_store_dword v0, \result, s[6:7]
  s_endpgm
.endm
