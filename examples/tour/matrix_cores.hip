// Each kernel repeats one kind of multiply-add, on two sums that do not depend on each other.
using float2v = float __attribute__((ext_vector_type(2)));
using float16v = float __attribute__((ext_vector_type(16)));
using half4v = _Float16 __attribute__((ext_vector_type(4)));

template <class Sum, class Step>
__device__ void repeat(Sum* sums, int laps, Step step) {
  Sum first = sums[threadIdx.x], second = first + 1;
#pragma unroll 64
  for (int lap = 0; lap < laps; lap++) first = step(first), second = step(second);
  sums[threadIdx.x] = first + second;
}

// Two multiply-adds in each lane.
__global__ void vector_fp32(float2v* sums) {
  float2v factor = threadIdx.x;
  repeat(sums, 8192, [=](float2v sum) { return sum * factor + factor; });
}

// The whole wave adds a product of 32 x K and K x 32 values to a tile of 32 x 32. K is 2, 8 and 16.
__global__ void matrix_fp32(float16v* sums) {
  float one = 1;
  repeat(sums, 1024, [=](float16v sum) {
    return __builtin_amdgcn_mfma_f32_32x32x2f32(one, one, sum, 0, 0, 0);
  });
}

__global__ void matrix_fp16(float16v* sums) {
  half4v ones = 1;
  repeat(sums, 1024, [=](float16v sum) {
    return __builtin_amdgcn_mfma_f32_32x32x8f16(ones, ones, sum, 0, 0, 0);
  });
}

__global__ void matrix_fp8(float16v* sums) {
  long ones = 0x4040404040404040;  // eight FP8 values
  repeat(sums, 1024, [=](float16v sum) {
    return __builtin_amdgcn_mfma_f32_32x32x16_fp8_fp8(ones, ones, sum, 0, 0, 0);
  });
}
