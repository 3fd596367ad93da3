// A wave that mostly waits, as one that follows a ray through a scene does, and needs many registers only
// for a moment. With -DDYNAMIC it holds them only for that moment.
#define MANY 256
#define FEW 32

        .text
        .globl wait_then_work
        .p2align 8
        .type wait_then_work,@function
wait_then_work:
        s_sleep         100             // stands for a series of loads: 6,400 cycles
#ifdef DYNAMIC
.Lask:  s_sleep         1
        s_alloc_vgpr    MANY            // SCC says whether the SIMD had them to give
        s_cbranch_scc0  .Lask
#endif
        .rept 200
        v_mov_b32       v255, 0
        .endr
#ifdef DYNAMIC
        s_alloc_vgpr    FEW
#endif
        s_endpgm

        .rodata
        .p2align 6
        .amdhsa_kernel wait_then_work
        .amdhsa_wavefront_size32 1
        .amdhsa_next_free_vgpr MANY
        .amdhsa_next_free_sgpr 8
        .end_amdhsa_kernel
