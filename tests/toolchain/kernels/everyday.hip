// Uses much of HIP, the way that programs do, with host code beside the kernels.
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <type_traits>
#include <vector>

namespace cg = cooperative_groups;

__constant__ float weights[4] = {1, 2, 3, 4};
__device__ unsigned ticket;

inline __host__ __device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
__host__ __device__ inline float soft(float x) { return std::exp(x) + sqrtf(x) + fabs(x) + max(x, 0.0f); }

static_assert(sizeof(float3) == 12 && alignof(float4) == 16 && alignof(uchar2) == 2 && sizeof(half2) == 4);
static_assert(std::is_trivially_copyable_v<float4> && std::is_trivially_copyable_v<half>);

template <class T> __global__ void __launch_bounds__(256, 2) standard(T* x, int n) {
  extern __shared__ __align__(16) unsigned char dynamic[];
  T* shared = reinterpret_cast<T*>(dynamic);
  uint3 thread = threadIdx;
  dim3 block = blockDim;
  std::uint32_t i = hipBlockIdx_x * block.x + thread.x;
  assert((int)i < n);
  shared[i] = std::min(std::abs(x[i]), std::numeric_limits<T>::max()) + std::pow(x[i], 2) + std::sqrt(n);
  __syncthreads();
  x[i] = std::isnan(x[i]) || isinf(x[i]) ? soft(x[i]) : std::clamp<T>(shared[0], 0, 1) + pow(2, x[i]) + M_PI;
  x[i] += min(i, n) + max(x[i], 0.5) + abs(n) + std::fmax(x[i], 0.0f) + fma(x[i], 2, 1) + weights[i % 4];
}

__global__ void vectors(float4* a, int2* b, const uchar4* __restrict__ c) {
  __shared__ float4 tile[4];
  tile[0] = {1, 2, 3.0, 4.0f};
  float3 p = make_float3(1, 2, 3) + float3{a->x, a->y, a->z} * 2;
  a[0] += -tile[0] / 2.0f + 3 * float4(p.x, p.y, p.z, __ldg(c).w) - float4(1.0f) + float4{};
  b[0] = b[1] == b[2] ? b[1] << 2 : ~b[2] % make_int2(3, 5);
}

__global__ void small_floats(half* h, half2* pairs, __hip_bfloat16* b, __hip_bfloat162* b2, hip_bfloat16* old) {
  half sum = 0;
  sum += h[0] * h[1] + __float2half(2.0f);
  h[2] = sum > h[3] ? hexp(sum) : __hfma(h[0], h[1], -sum);
  h[4] = h[0] * 2.0f + (int)h[1] + __half2int_rn(h[5]) + __float2half_rz(0.1f);
  float2 wide = __half22float2(__hfma2(pairs[0], pairs[1], __floats2half2_rn(1, 2)) + __half2half2(sum));
  b[0] = __float2bfloat16(wide.x) * b[1] + __hmax(b[2], __int2bfloat16_rd(__hadd(1, 2)));
  b2[0] = __hadd2(b2[1], __float22bfloat162_rn(wide));
  old[0] = hip_bfloat16(__bfloat162float(b[3])) + old[1];
  atomicAdd(h, __shfl_xor(sum, 1));
  atomicAdd(b, b[1]);
  atomicAdd(pairs, pairs[1]);
}

__global__ void together(int* x, float* f, double* d, unsigned long long* wide) {
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  int v = tile.shfl_down(x[cg::this_grid().thread_rank()], 1) + cg::reduce(tile, x[0], cg::plus<int>());
  block.sync();
  v += __syncthreads_count(v) + __popcll(__ballot(v)) + __shfl_sync(0xffffffff, v, 0) + __any(v) + __ffs(v);
  v += __match_any_sync(__activemask(), v) + __reduce_add_sync(~0ull, v) + __float2int_rd(*f) + clock();
  atomicAdd(f, 1);
  atomicMax(d, __shfl_up(*d, 1));
  atomicAdd(wide, clock64());
  atomicCAS(x, 0, v + atomicInc(&ticket, 7));
  __threadfence();
  memcpy(f + 1, d, 8);
  memset(x + 1, 0, 16);
  sincosf(__expf(*f), f + 4, f + 5);
}

__global__ void with_namespace_std(int* x, float* f) {
  using namespace std;
  *x = min(x[0], x[1]) + max(x[0], 2L) + abs(*x) + sqrt(*f) + isnan(*f) + pow(*f, *x);
}

int main() {
  std::vector<float> host(256, std::sqrt(2.0f) + sinf(1) + soft(1));
  float* device = nullptr;
  hipDeviceProp_t properties;
  hipGetDeviceProperties(&properties, 0);
  if (hipError_t error = hipMalloc(&device, host.size() * sizeof(float)); error != hipSuccess) {
    printf("%s on %s\n", hipGetErrorString(error), properties.name);
    exit(1);
  }
  hipMemcpy(device, host.data(), 1024, hipMemcpyHostToDevice);
  standard<<<dim3(1), 256, 1024>>>(device, 256);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(standard<double>), 1, 256, 0, 0, nullptr, 256);
  assert(!std::isnan(host[0]) && fabs(host[0]) < max(1.0f, 2.0f));
  return hipFree(device);
}
