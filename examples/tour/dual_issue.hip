// 8,192 multiply-adds for each work-item, into sixteen sums. The registers are named here because their banks
// matter: register N is in bank N % 4, and the halves of a pair must read each operand from different banks.
#define REGISTERS "v1", "v2", "v3", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", \
                  "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23"

__global__ void single() {
#pragma nounroll
  for (int lap = 0; lap < 32; lap++)
    asm volatile(R"(
      .rept 16
        .irp sum, 8, 10, 12, 14, 16, 18, 20, 22
          v_fmac_f32 v[\sum], v1, v2
          v_fmac_f32 v[\sum + 1], v2, v3
        .endr
      .endr)" ::: REGISTERS);
}

#ifndef WAVE64  // pairs exist only in wave32
__global__ void paired() {
#pragma nounroll
  for (int lap = 0; lap < 32; lap++)
    asm volatile(R"(
      .rept 16
        .irp sum, 8, 10, 12, 14, 16, 18, 20, 22
          v_dual_fmac_f32 v[\sum], v1, v2 :: v_dual_fmac_f32 v[\sum + 1], v2, v3
        .endr
      .endr)" ::: REGISTERS);
}
#endif
