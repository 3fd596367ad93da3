// The gravitational acceleration of each of n bodies, from all pairs. A body is (x, y, z, mass).
//
// A block stages one body per thread in LDS, and then all its threads read the same body at a time,
// which LDS broadcasts. The kernel is limited by arithmetic. It needs 16 bytes of dynamic LDS a thread.
#include <hip/hip_runtime.h>

// `softening` keeps close encounters finite, and makes a body's pull on itself zero.
__device__ float3 pull(float4 self, float4 other, float softening) {
  float3 to = make_float3(other.x - self.x, other.y - self.y, other.z - self.z);
  float inverse = rsqrtf(to.x * to.x + to.y * to.y + to.z * to.z + softening * softening);
  return to * (other.w * inverse * inverse * inverse);
}

__global__ void nbody(const float4* bodies, float3* accelerations, float softening, int n) {
  extern __shared__ float4 staged[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 massless = make_float4(0, 0, 0, 0);

  // Threads beyond the last body stay, to help with staging and to reach the barriers.
  const float4 self = i < n ? bodies[i] : massless;
  float3 sum = make_float3(0, 0, 0);

  for (int start = 0; start < n; start += blockDim.x) {
    staged[threadIdx.x] = start + threadIdx.x < n ? bodies[start + threadIdx.x] : massless;
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < blockDim.x; j++) sum += pull(self, staged[j], softening);
    __syncthreads();
  }

  if (i < n) accelerations[i] = sum;
}
