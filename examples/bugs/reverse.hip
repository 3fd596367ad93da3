// Reverses each block's slice of x through LDS. It has a bug that `wavelane check` finds.
#include <hip/hip_runtime.h>

__global__ void reverse(const float* x, float* y) {
  __shared__ float slice[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  slice[threadIdx.x] = x[i];
#ifdef FIXED
  __syncthreads();
#endif
  y[i] = slice[blockDim.x - 1 - threadIdx.x];
}
