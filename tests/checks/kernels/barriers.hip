#include "planted.h"

TWINS(two_sides, int* low, int* high) {
  const int i = threadIdx.x;
  if (__builtin_amdgcn_readfirstlane(i) < 64) {
    low[i] = opaque(1);
    if (PLANTED) __syncthreads();  // of the low half
    low[i + 64] = opaque(2);
  } else {
    if (PLANTED) __syncthreads();  // of the high half
    high[i] = 3;
  }
  if (!PLANTED) __syncthreads();
}

// With the bug, work-items that have nothing left to do leave the loop a turn early.
TWINS(strided, int* out, int n) {
#pragma nounroll
  for (int i = threadIdx.x; (PLANTED ? i : i - (int)threadIdx.x) < n; i += ITEMS) {
    if (i < n) out[i] = i + 1;
    __syncthreads();  // in the loop
  }
  __syncthreads();  // after the loop
  out[n + threadIdx.x] = -1;
}

// Right only where all the waves of a group agree.
__global__ void conditional(const int* wanted, int* out) {
  if (wanted[blockIdx.x * ITEMS + threadIdx.x]) {
    out[blockIdx.x * ITEMS + threadIdx.x] = 1;
    __syncthreads();  // if wanted
  }
  out[blockIdx.x * ITEMS + threadIdx.x] += 1;
  __syncthreads();  // for all
}

__global__ void leave_early(const int* in, int* out, int first, int n) {
  __shared__ int tile[ITEMS];
  const int i = threadIdx.x - first;
  if (i < 0 || i >= n) return;
  tile[i] = in[i];
  __syncthreads();
  out[i] = tile[n - 1 - i];
}
