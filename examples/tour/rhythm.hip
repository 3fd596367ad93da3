// 1,024 additions in a row. They are in assembly, so that the compiler leaves them as they are.

// Each needs the result of the one before.
__global__ void dependent() {
  float sum = 0;
  asm volatile(R"(
    .rept 1024
      v_add_f32 %0, 1.0, %0
    .endr)" : "+v"(sum));
}

// Four sums take turns.
__global__ void independent() {
  float sums[4] = {};
  asm volatile(R"(
    .rept 256
      v_add_f32 %0, 1.0, %0
      v_add_f32 %1, 1.0, %1
      v_add_f32 %2, 1.0, %2
      v_add_f32 %3, 1.0, %3
    .endr)" : "+v"(sums[0]), "+v"(sums[1]), "+v"(sums[2]), "+v"(sums[3]));
}
