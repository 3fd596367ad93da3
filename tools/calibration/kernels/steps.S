// One gfx803 wave in straight-line code: FIRST loads 64 bytes apart, then AGAIN more from the start.
.macro walk loads
    v_mov_b32 v2, s2
    v_mov_b32 v3, s3
    .rept \loads
    flat_load_dword v1, v[2:3]
    v_add_u32 v2, vcc, 64, v2
    v_addc_u32 v3, vcc, 0, v3, vcc
    s_mov_b32 s4, 0
    s_waitcnt vmcnt(0) lgkmcnt(0)
    .endr
.endm

.text
.globl steps
.p2align 8
.type steps, @function
steps:
    s_load_dwordx2 s[2:3], s[0:1], 0
    s_waitcnt lgkmcnt(0)
    walk FIRST
    walk AGAIN
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel steps
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
