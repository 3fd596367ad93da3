// The mnemonics of the traced gfx1201 kernel. The trace does not show operands: these are chosen to be
// independent within each block, apart from each instruction's own copies.
.text
.globl handwritten
.p2align 8
.type handwritten, @function
handwritten:
    s_mov_b32 s1, 8
again:
    .rept 5
    s_mov_b32 s4, 0
    s_min_i32 s5, s2, s3
    s_mov_b32 s6, 0
    s_mul_i32 s7, s2, s3
    .endr
    .rept 5
    v_mov_b32 v1, 0
    v_lshlrev_b64 v[2:3], 2, v[6:7]
    v_mad_co_u64_u32 v[4:5], null, v0, v0, v[6:7]
    .endr
    .rept 5
    v_mov_b32 v1, 0
    v_s_rcp_f32 s8, s2
    v_rcp_f32 v2, v0
    v_s_exp_f32 s9, s3
    .endr
    .rept 5
    v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[12:15], v[16:23]
    v_wmma_i32_16x16x16_iu8 v[24:31], v[8:9], v[12:13], v[24:31]
    .endr
    s_add_co_i32 s1, s1, -1
    s_cmp_eq_i32 s1, 0
    s_cbranch_scc0 again
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel handwritten
    .amdhsa_wavefront_size32 1
    .amdhsa_next_free_vgpr 32
    .amdhsa_next_free_sgpr 10
.end_amdhsa_kernel
