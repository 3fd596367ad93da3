// Each work-item writes to one place that the host chose, and then reads from another.
#include <hip/hip_runtime.h>

__device__ void exchange(const int* writes, const int* reads, int* table, int* out) {
  table[writes[threadIdx.x]] = threadIdx.x + 1000;
  __syncthreads();
  out[threadIdx.x] = table[reads[threadIdx.x]];
}

extern "C" __global__ void through_memory(const int* writes, const int* reads, int* table, int* out) {
  exchange(writes, reads, table, out);
}

extern "C" __global__ void through_lds(const int* writes, const int* reads, int*, int* out) {
  __shared__ int table[256];
  exchange(writes, reads, table, out);
}
