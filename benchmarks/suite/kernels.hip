// Kernels that are as unlike as can be. Each runs in blocks of 256 threads.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void __launch_bounds__(256)

__device__ unsigned thread_number() { return blockIdx.x * 256 + threadIdx.x; }

KERNEL streaming(const float4* a, const float4* b, float4* sums, unsigned count) {
  const unsigned i = thread_number();
  if (i >= count) return;
  const float4 x = a[i], y = b[i];
  sums[i] = make_float4(x.x + 2 * y.x, x.y + 2 * y.y, x.z + 2 * y.z, x.w + 2 * y.w);
}

// An image that is 512 pixels wide.
KERNEL mandelbrot(unsigned* counts, float row_step, unsigned limit) {
#pragma clang fp contract(off)
  const unsigned i = thread_number();
  const float re = (i % 512) * (2.5f / 512) - 2, im = (i / 512) * row_step - 1.25f;
  float x = 0, y = 0;
  unsigned count = 0;
  for (; count < limit && x * x + y * y <= 4; count++) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  counts[i] = count;
}

// A bitonic sort of each block's keys in the LDS.
KERNEL sort(unsigned* keys) {
  __shared__ unsigned tile[256];
  const unsigned own = threadIdx.x;
  unsigned key = keys[thread_number()];
  for (unsigned run = 2; run <= 256; run *= 2) {
    for (unsigned distance = run / 2; distance; distance /= 2) {
      tile[own] = key;
      __syncthreads();
      const unsigned other = tile[own ^ distance];
      key = !(own & distance) == !(own & run) ? min(key, other) : max(key, other);
      __syncthreads();
    }
  }
  keys[thread_number()] = key;
}

KERNEL gather(const unsigned* links, unsigned* ends, unsigned mask, unsigned hops) {
  unsigned place = thread_number() & mask;
  for (unsigned hop = 0; hop < hops; hop++) place = links[place];
  ends[thread_number()] = place;
}

// A matrix in compressed rows times a vector, a thread for each row.
KERNEL sparse(const unsigned* starts, const unsigned* columns, const float* values, const float* x, float* y) {
  const unsigned row = thread_number();
  float sum = 0;
  for (unsigned entry = starts[row]; entry < starts[row + 1]; entry++) sum += values[entry] * x[columns[entry]];
  y[row] = sum;
}

KERNEL atomics(const unsigned char* samples, unsigned* histogram, unsigned per_thread) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (unsigned i = 0; i < per_thread; i++)
    atomicAdd(&bins[samples[(blockIdx.x * per_thread + i) * 256 + threadIdx.x]], 1u);
  __syncthreads();
  atomicAdd(&histogram[threadIdx.x], bins[threadIdx.x]);
}

// The potential of some charges on a line.
KERNEL fp64(const double* places, const double* charges, double* potentials, unsigned count) {
  const double own = places[thread_number()];
  double sum = 0;
  for (unsigned i = 0; i < count; i++) {
    const double distance = own - places[i];
    sum += charges[i] / (distance * distance + 1);
  }
  potentials[thread_number()] = sum;
}

KERNEL integer(unsigned* hashes, unsigned rounds) {
  unsigned long long state = thread_number();
  unsigned hash = 0;
  for (unsigned round = 0; round < rounds; round++) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    const unsigned word = state >> 32;
    hash = (hash << 5 | hash >> 27) ^ (word % 1000003 + __popc(word));
  }
  hashes[thread_number()] = hash;
}

KERNEL transcendental(const float* x, float* sums, unsigned terms) {
  const float own = x[thread_number()];
  float sum = 0;
  for (unsigned term = 1; term <= terms; term++) {
    const float angle = own * term;
    sum += __expf(-angle) * __sinf(angle) + __logf(1 + angle) * rsqrtf(1 + angle);
  }
  sums[thread_number()] = sum;
}

// The sum of each row of a matrix, a wave for each, across its lanes.
KERNEL shuffle(const int* rows, int* sums, unsigned length) {
  const unsigned row = thread_number() / 32, lane = threadIdx.x % 32;
  int sum = 0;
  for (unsigned column = lane; column < length; column += 32) sum += rows[row * length + column];
  for (int distance = 16; distance; distance /= 2) sum += __shfl_xor(sum, distance);
  if (lane == 0) sums[row] = sum;
}
