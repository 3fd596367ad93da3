// Adds the n elements of x to *total, in four stages: each thread sums a strided share, each wave
// combines its lanes by shuffles, each block its waves through LDS, and the blocks meet in an atomic.
//
// The blocks arrive in any order, so the last bits of the total can differ from run to run.
// The block's size must be a multiple of warpSize, which is 64 on GCN and CDNA and 32 on RDNA.
#include <hip/hip_runtime.h>

// Lane 0 receives the sum of the wave.
__device__ float wave_sum(float value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) value += __shfl_down(value, distance);
  return value;
}

__global__ void reduction(const float* x, float* total, int n) {
  __shared__ float wave_sums[32];  // a block of 1,024 threads has at most this many waves
  const int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;

  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];

  sum = wave_sum(sum);
  if (lane == 0) wave_sums[wave] = sum;
  __syncthreads();

  if (wave == 0) {
    sum = wave_sum(lane < blockDim.x / warpSize ? wave_sums[lane] : 0);
    if (lane == 0) atomicAdd(total, sum);
  }
}
