#include "planted.h"

// The tile is set at first, so that the race is the only bug.
TWINS(hand_over, int* out, int writer, int reader) {
  __shared__ int tile[ITEMS];
  const int i = threadIdx.x;
  tile[i] = 0;
  __syncthreads();
  if (i == writer) tile[opaque(5)] = 42;
  if (!PLANTED) __syncthreads();
  if (i == reader) *out = tile[opaque(5)];
}

TWINS(overwrite, int* out, int first, int second) {
  __shared__ int tile[ITEMS];
  const int i = threadIdx.x;
  if (i == first) tile[opaque(5)] = 1;
  if (!PLANTED) __syncthreads();
  if (i == second) tile[opaque(5)] = 2;
  __syncthreads();
  out[i] = tile[5];
}

TWINS(reverse, const int* in, int* out) {
  __shared__ int tile[ITEMS];
  tile[threadIdx.x] = in[threadIdx.x];
  if (!PLANTED) __syncthreads();
  out[threadIdx.x] = tile[ITEMS - 1 - threadIdx.x];
}

TWINS(sum_tiles, const int* in, int* out, int tiles) {
  __shared__ int tile[ITEMS];
  int sum = 0;
#pragma nounroll
  for (int turn = 0; turn < tiles; turn++) {
    tile[threadIdx.x] = in[turn * ITEMS + threadIdx.x];
    __syncthreads();
    sum += tile[ITEMS - 1 - threadIdx.x];
    if (!PLANTED) __syncthreads();
  }
  out[threadIdx.x] = sum;
}

// With two tiles, one barrier for each turn is enough.
__global__ void double_buffered(const int* in, int* out, int tiles) {
  __shared__ int pair[2][ITEMS];
  int sum = 0;
#pragma nounroll
  for (int turn = 0; turn < tiles; turn++) {
    pair[turn % 2][threadIdx.x] = in[turn * ITEMS + threadIdx.x];
    __syncthreads();
    sum += pair[turn % 2][ITEMS - 1 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

TWINS(count, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  if (threadIdx.x % 64 == 0) {
    if (PLANTED) total += 1;
    else atomicAdd(&total, 1);
  }
  __syncthreads();
  out[threadIdx.x] = total;
}

TWINS(clear_then_count, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  if (!PLANTED) __syncthreads();
  atomicAdd(&total, 1);
  __syncthreads();
  out[threadIdx.x] = total;
}

TWINS(flagged, int* out, int writer, int reader) {
  __shared__ int message, ready;
  const int i = threadIdx.x;
  if (i == 0) message = ready = 0;
  __syncthreads();
  if (i == writer) {
    if (!PLANTED) message = 42;
    __threadfence_block();
    atomicExch(&ready, 1);
    __threadfence_block();
    if (PLANTED) message = 43;
  }
  if (i == reader) {
    while (atomicAdd(&ready, 0) == 0) {}
    __threadfence_block();
    *out = message;
  }
}

// The planted bug gives each wave a lock of its own.
TWINS(locked, int* out) {
  __shared__ int locks[2], total;
  if (threadIdx.x == 0) locks[0] = locks[1] = total = 0;
  __syncthreads();
  if (threadIdx.x % 64 == 0) {
    int* lock = &locks[PLANTED ? threadIdx.x / 64 : 0];
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence_block();
    total += 1;
    __threadfence_block();
    atomicExch(lock, 0);
  }
  __syncthreads();
  out[threadIdx.x] = total;
}

// Neighbours exchange values with no barrier, which is right only within a wave.
__global__ void exchange(const int* in, int* out, int distance) {
  __shared__ int tile[ITEMS];
  tile[threadIdx.x] = 0;
  __syncthreads();
  tile[opaque(threadIdx.x)] = in[threadIdx.x];
  __builtin_amdgcn_wave_barrier();
  out[threadIdx.x] = tile[threadIdx.x ^ distance];
}

// Work-items 64 apart take neighbouring bytes, or with the bug the same one.
TWINS(interleave, int* out) {
  __shared__ alignas(4) unsigned char bytes[ITEMS];
  const int i = threadIdx.x;
  bytes[i] = 0;
  __syncthreads();
  bytes[i % 64 * 2 + (PLANTED ? 1 : i / 64)] = i;
  __syncthreads();
  out[i] = bytes[i];
}
