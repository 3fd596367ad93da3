// One group, the writer, passes a value for each work-item to the other. Groups have a single wave.
#include "planted.h"

constexpr int AGENT = __HIP_MEMORY_SCOPE_AGENT;

// All that a release takes on a chip with one L2.
__device__ __forceinline__ void wait_for_stores() {
#if defined(__GFX12__)
  asm volatile("s_wait_storecnt 0" ::: "memory");
#elif defined(__GFX9__)
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#else
  asm volatile("s_waitcnt_vscnt null, 0" ::: "memory");
#endif
}

__device__ __forceinline__ void raise_flag(int* flag) {
  if (threadIdx.x == 0) __hip_atomic_store(flag, 1, __ATOMIC_RELAXED, AGENT);
}

__device__ __forceinline__ void await_flag(int* flag) {
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, AGENT) == 0) {}
  asm volatile("" ::: "memory");
}

__device__ __forceinline__ void send(int* data, int* flag) {
  data[threadIdx.x] = threadIdx.x + 1;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  raise_flag(flag);
}

__device__ __forceinline__ void receive(int* data, int* flag, int* out) {
  await_flag(flag);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  out[threadIdx.x] = data[threadIdx.x];
}

#define MESSAGE int *data, int *flag, int *out, unsigned writer

__global__ void fenced(MESSAGE) {
  if (blockIdx.x == writer) send(data, flag);
  else receive(data, flag, out);
}

__global__ void waits_only(MESSAGE) {
  if (blockIdx.x != writer) return receive(data, flag, out);
  data[threadIdx.x] = threadIdx.x + 1;
  wait_for_stores();
  raise_flag(flag);
}

__global__ void no_release(MESSAGE) {
  if (blockIdx.x != writer) return receive(data, flag, out);
  data[threadIdx.x] = threadIdx.x + 1;
  asm volatile("" ::: "memory");
  raise_flag(flag);
}

__global__ void narrow_acquire(MESSAGE) {
  if (blockIdx.x == writer) return send(data, flag);
  await_flag(flag);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  out[threadIdx.x] = data[threadIdx.x];
}

__global__ void early_acquire(MESSAGE) {
  if (blockIdx.x == writer) return send(data, flag);
  __threadfence();
  await_flag(flag);
  out[threadIdx.x] = data[threadIdx.x];
}

__global__ void early_release(MESSAGE) {
  if (blockIdx.x != writer) return receive(data, flag, out);
  __threadfence();
  data[threadIdx.x] = threadIdx.x + 1;
  wait_for_stores();
  raise_flag(flag);
}

// Accesses with scope bits go past the caches, and need neither a write-back nor an invalidate.
TWINS(scoped_data, MESSAGE) {
  int* own = &data[threadIdx.x];
  if (blockIdx.x == writer) {
    __hip_atomic_store(own, threadIdx.x + 1, __ATOMIC_RELAXED, AGENT);
    wait_for_stores();
    raise_flag(flag);
  } else {
    await_flag(flag);
    out[threadIdx.x] = PLANTED ? *own : __hip_atomic_load(own, __ATOMIC_RELAXED, AGENT);
  }
}

// On a chip, a plain load can find the flag's old value in its cache for ever.
TWINS(polling, MESSAGE) {
  if (blockIdx.x == writer) return send(data, flag);
  if (PLANTED)
    while (flag[opaque(0)] == 0) asm volatile("" ::: "memory");
  else
    while (*(volatile int*)flag == 0) {}
  __threadfence();
  out[threadIdx.x] = data[threadIdx.x];
}

// Each group leaves a partial sum, and the last to finish adds them up.
enum Style { FENCES, LEADER_FENCES, VOLATILE_READS, NO_WRITER_FENCE, NO_READER_FENCE };

template <Style STYLE> __device__ __forceinline__ void last_sums(int* partial, unsigned* done, int* total) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x + 1;
    if (STYLE != NO_WRITER_FENCE) __threadfence();
    is_last = atomicAdd(done, 1) == gridDim.x - 1;
    if (STYLE == LEADER_FENCES) __threadfence();
  }
  __syncthreads();
  const unsigned group = ITEMS - 1 - threadIdx.x;  // so that another wave reads
  if (!is_last || group >= gridDim.x) return;
  if (STYLE == FENCES || STYLE == NO_WRITER_FENCE) __threadfence();
  if (STYLE == VOLATILE_READS) atomicAdd(total, ((volatile int*)partial)[group]);
  else atomicAdd(total, partial[group]);
}

#define REDUCTION(name, STYLE) \
  __global__ void name(int* partial, unsigned* done, int* total) { last_sums<STYLE>(partial, done, total); }

REDUCTION(last_with_fences, FENCES)
REDUCTION(last_with_leader_fences, LEADER_FENCES)
REDUCTION(last_with_volatile_reads, VOLATILE_READS)
REDUCTION(last_without_writer_fence, NO_WRITER_FENCE)
REDUCTION(last_without_reader_fence, NO_READER_FENCE)
