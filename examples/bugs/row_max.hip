// The largest element of each row of 64, a wave to a row. It is free of races and bad accesses, and wrong.
#include <hip/hip_runtime.h>

__global__ void row_max(const float* x, float* maxima) {
  float best = x[blockIdx.x * 64 + threadIdx.x];
#pragma nounroll
  for (int distance = 32; distance > 1; distance /= 2)
    best = fmaxf(best, __shfl_xor(best, distance));
  if (threadIdx.x == 0) maxima[blockIdx.x] = best;
}
