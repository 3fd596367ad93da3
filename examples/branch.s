// How a wave runs an `if`, in GCN assembly. For each of its 64 values:
//
//     if (x > 0) y = x * x; else y = -0.5 * x;
//
// A wave has one program counter, so its lanes cannot go separate ways. Vector instructions change only the
// lanes whose bit is set in EXEC, and the program sets EXEC for one side and then for the other. A wave
// whose lanes all agree jumps over the side that nobody takes.

        .text
        .globl branch
        .p2align 8
        .type branch,@function
branch:
        // On entry s[0:1] points at the arguments, s2 is the group's number and v0 is the lane's.
        s_load_dwordx4      s[4:7], s[0:1], 0       // the addresses of x and y
        v_lshl_add_u32      v0, s2, 6, v0           // this lane's index
        v_lshlrev_b32       v0, 2, v0               // and its offset in bytes
        s_waitcnt           lgkmcnt(0)
        global_load_dword   v1, v0, s[4:5]
        s_waitcnt           vmcnt(0)

        v_cmp_gt_f32        vcc, v1, 0              // a bit for each lane in which x > 0
        s_and_saveexec_b64  s[8:9], vcc             // remember who is active, and keep only those lanes
        s_cbranch_execz     .Lelse
        v_mul_f32           v2, v1, v1
.Lelse:
        s_andn2_b64         exec, s[8:9], exec      // now the lanes that were left out
        s_cbranch_execz     .Lend
        v_mul_f32           v2, -0.5, v1
.Lend:
        s_mov_b64           exec, s[8:9]            // together again

        global_store_dword  v0, v2, s[6:7]
        s_endpgm
.Lsize:
        .size branch, .Lsize - branch

// The descriptor tells the hardware how to start a wave.
        .rodata
        .p2align 6
        .amdhsa_kernel branch
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 16
        .amdhsa_next_free_vgpr 3
        .amdhsa_next_free_sgpr 10
        .end_amdhsa_kernel

// The metadata tells the runtime what the arguments are.
        .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: branch
    .symbol: branch.kd
    .args:
      - {.name: input, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: output, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .sgpr_count: 12
    .vgpr_count: 3
...
        .end_amdgpu_metadata
