#include "planted.h"

TWINS(fill, int* out) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  out[PLANTED ? threadIdx.x : i] = i + 1;
}

// A barrier orders the waves of one group, and nothing else.
TWINS(hand_over, int* data, int* out, int writer, int reader) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  if (i == writer) data[opaque(5)] = 42;
  if (!PLANTED) __syncthreads();
  if (i == reader) {
    const int seen = opaque(data[opaque(5)]);
    *out = seen;
  }
}

TWINS(smooth, int* data, int* out, int n) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  const int sum = data[i] + data[min(i + 1, n - 1)];
  __syncthreads();
  (PLANTED ? data : out)[i] = sum;
}

TWINS(count, int* total) {
  if (threadIdx.x != 0) return;
  if (PLANTED) total[opaque(0)] += 1;
  else atomicAdd(total, 1);
}

TWINS(clear_then_count, int* total) {
  if (PLANTED && blockIdx.x == 0 && threadIdx.x == 0) *total = 0;
  __syncthreads();
  atomicAdd(total, 1);
}

TWINS(count_in_scope, int* total) {
  if (PLANTED) atomicAdd_block(total, 1);
  else atomicAdd(total, 1);
}

// Each half of a group adds one to the total under a lock.
TWINS(scoped_lock, int* lock, int* total) {
  constexpr int SCOPE = PLANTED ? __HIP_MEMORY_SCOPE_WORKGROUP : __HIP_MEMORY_SCOPE_AGENT;
  if (threadIdx.x % 64 != 0) return;
  while (__hip_atomic_exchange(lock, 1, __ATOMIC_ACQUIRE, SCOPE) != 0) {}
  total[opaque(0)] += 1;
  __hip_atomic_store(lock, 0, __ATOMIC_RELEASE, SCOPE);
}

TWINS(fenced_lock, int* lock, int* total) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  const int before = opaque(total[opaque(0)]);
  if (!PLANTED) total[0] = before + 1;
  __threadfence();
  atomicExch(lock, 0);
  if (PLANTED) total[0] = before + 1;
}

// One work-item raises the flag for its whole group, so all the others must have written by then.
TWINS(group_message, int* data, int* flag, int* out, int writer) {
  const int i = threadIdx.x;
  if ((int)blockIdx.x == writer) {
    data[i] = i + 1;
    __threadfence();
    if (!PLANTED) __syncthreads();
    if (i == 0) __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  } else {
    if (i == 0)
      while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == 0) {}
    __syncthreads();
    out[i] = data[i];
  }
}

// Each group waits for the one before it, and then reads what the first one wrote.
TWINS(relay, int* data, int* flags, int* out) {
  const int group = blockIdx.x, awaited = PLANTED && group == 2 ? 3 : group - 1;
  if (threadIdx.x != 0) return;
  if (group == 0) data[0] = 42;
  else {
    while (__hip_atomic_load(&flags[awaited], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) == 0) {}
    out[group] = data[opaque(0)];
  }
  __hip_atomic_store(&flags[group], 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

// Two groups take neighbouring bytes, or with the bug the same ones.
TWINS(interleave, unsigned char* bytes) {
  bytes[2 * threadIdx.x + (PLANTED ? 1 : blockIdx.x)] = blockIdx.x + 1;
}

__global__ void exchange(int* data, int* out, int distance) {
  data[threadIdx.x] = threadIdx.x + 1;
  __builtin_amdgcn_wave_barrier();
  out[threadIdx.x] = data[threadIdx.x ^ distance];
}
