// Correct code as people write it. Each kernel takes (in, work, out): 512 numbers from one up, and zeros.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#define KERNEL(name) extern "C" __global__ void name(const int* in, int* work, int* out)
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
constexpr int GROUP = 128;

__device__ int group_sum(int value) {
    __shared__ int sums[GROUP];
    __syncthreads();
    sums[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < 64) sums[threadIdx.x] += sums[threadIdx.x + 64];
    __syncthreads();
    if (threadIdx.x < 32) {  // in lockstep from here on
        volatile int* shared = sums;
        for (int step = 32; step; step /= 2) shared[threadIdx.x] = shared[threadIdx.x] + shared[threadIdx.x + step];
    }
    __syncthreads();
    return sums[0];
}

KERNEL(last_group_finishes) {
    __shared__ bool is_last;
    const int sum = group_sum(in[ITEM]);
    if (threadIdx.x == 0) {
        work[1 + blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc((unsigned*)work, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    const int total = group_sum(threadIdx.x < gridDim.x ? work[1 + threadIdx.x] : 0);
    if (threadIdx.x == 0) out[0] = total, work[0] = 0;
}

// Without the second fence, which a volatile load makes unnecessary.
KERNEL(volatile_partial_sums) {
    __shared__ bool is_last;
    volatile int* partial = work + 1;
    const int sum = group_sum(in[ITEM]);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicAdd(work, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last) return;
    const int total = group_sum(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0);
    if (threadIdx.x == 0) out[0] = total;
}

KERNEL(barrier_for_the_grid) {
    work[1 + ITEM] = in[ITEM];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        atomicAdd(work, 1);
        while (atomicAdd(work, 0) < gridDim.x) {}
    }
    __syncthreads();
    __threadfence();
    atomicAdd(out, work[gridDim.x * GROUP - ITEM]);
}

KERNEL(chain_of_groups) {
    const int sum = group_sum(in[ITEM]);
    if (threadIdx.x) return;
    volatile int* totals = work;
    int before = 0;
    if (blockIdx.x)
        while (!(before = totals[blockIdx.x - 1])) {}
    totals[blockIdx.x] = before + sum;
    if (blockIdx.x == gridDim.x - 1) out[0] = before + sum;
}

KERNEL(acquire_and_release) {
    const int sum = group_sum(in[ITEM]);
    if (threadIdx.x) return;
    while (__hip_atomic_load(work, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) != blockIdx.x) __builtin_amdgcn_s_sleep(1);
    out[0] += sum;
    __hip_atomic_store(work, blockIdx.x + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL(flag_in_lds) {
    __shared__ int values[32], is_ready;
    if (threadIdx.x == 0) is_ready = 0;
    __syncthreads();
    if (threadIdx.x >= GROUP - 32) {
        const int* mine = in + blockIdx.x * GROUP + 4 * (threadIdx.x % 32);
        values[threadIdx.x % 32] = mine[0] + mine[1] + mine[2] + mine[3];
        __hip_atomic_store(&is_ready, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
    } else if (threadIdx.x < 32) {
        while (!__hip_atomic_load(&is_ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {}
        atomicAdd(out, values[threadIdx.x]);
    }
}

KERNEL(hash_table) {
    const int key = in[ITEM];
    unsigned slot = key * 2654435761u >> 22;
    while (atomicCAS(work + slot, 0, key) != 0) slot = (slot + 1) % 1024;
    atomicAdd(out, key);
}

KERNEL(add_by_swapping) {
    int seen = out[0], assumed;
    do {
        assumed = seen;
        seen = atomicCAS(out, assumed, assumed + in[ITEM]);
    } while (seen != assumed);
}

KERNEL(compaction) {
    __shared__ int count, start, kept[GROUP];
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    const int value = in[ITEM];
    if (value % 3) kept[atomicAdd(&count, 1)] = value;
    else atomicAdd(out, value);
    __syncthreads();
    if (threadIdx.x == 0) start = atomicAdd(work, count);
    __syncthreads();
    const int mine = kept[threadIdx.x];  // unset past the count
    if (threadIdx.x < count) work[1 + start + threadIdx.x] = mine, atomicAdd(out, mine);
}

KERNEL(everyone_raises_a_flag) {
    __shared__ int any;
    if (threadIdx.x == 0) any = 0;
    __syncthreads();
    if (in[ITEM] % 5 == 0) any = 1, work[0] = 1;
    __syncthreads();
    atomicAdd(out, any * in[ITEM]);
}

KERNEL(shuffles_and_votes) {
    __shared__ int sums[32];
    int value = in[ITEM];
    for (int step = warpSize / 2; step; step /= 2) value += __shfl_down(value, step);
    if (threadIdx.x % warpSize == 0) sums[threadIdx.x / warpSize] = value;
    const int voters = __syncthreads_count(value > 0);
    if (threadIdx.x >= warpSize) return;
    value = threadIdx.x < GROUP / warpSize ? sums[threadIdx.x] : 0;
    for (int step = warpSize / 2; step; step /= 2) value += __shfl_xor(value, step);
    int first;
    if (threadIdx.x == 0) first = value;
    first = __shfl(first, 0);
    if (threadIdx.x == 5 && voters == GROUP && __all(first == value)) atomicAdd(out, first);
}

struct Padded {
    char tag;
    double weight;
    short low;
    int3 position;
};

__device__ __noinline__ Padded padded(int value) { return {char(value), double(value), short(value), {value, 1, 2}}; }

KERNEL(padded_structures) {
    __shared__ Padded staged[GROUP];
    staged[threadIdx.x] = padded(in[ITEM]);
    __syncthreads();
    Padded* records = (Padded*)work;
    records[ITEM] = staged[threadIdx.x ^ 65];
    atomicAdd(out, records[ITEM].position.x);
}

struct Masked {
    unsigned low : 3, high : 20;
};

KERNEL(bit_fields) {
    __shared__ Masked fields[GROUP];
    fields[threadIdx.x].low = in[ITEM] % 8;
    fields[threadIdx.x].high = in[ITEM] / 8;
    __syncthreads();
    const Masked theirs = fields[GROUP - 1 - threadIdx.x];
    if (theirs.high < 1000) atomicAdd(out, 8 * theirs.high + theirs.low);
}

__device__ __noinline__ int count_down(int value, int depth) {
    int seen[4];
    seen[depth % 4] = value / 2;
    return depth ? count_down(value - seen[depth % 4], depth - 1) + seen[depth % 4] : value;
}

KERNEL(recursion_and_a_stack) {
    int stack[24], top = 0, sum = 0;
    for (int rest = in[ITEM]; rest; rest &= rest - 1) stack[top++] = rest & -rest;
    while (top) sum += stack[--top];
    atomicAdd(out, count_down(sum, threadIdx.x % 5));
}

KERNEL(ragged_tiles) {
    __shared__ float tiles[2][GROUP];
    constexpr int TILE = 48;
    float sum = 0;
    for (int start = 0, turn = 0; start < GROUP; start += TILE, turn ^= 1) {
        if (threadIdx.x < TILE && start + threadIdx.x < GROUP) tiles[turn][threadIdx.x] = in[ITEM + start];
        __syncthreads();
        for (int index = 0; index < TILE; ++index) {
            const float value = tiles[turn][index];
            sum += start + index < GROUP ? value : 0;
        }
    }
    if (threadIdx.x == 77) atomicAdd(out, int(sum));
}

KERNEL(halves_and_bytes) {
    __shared__ __half halves[2 * GROUP];
    __shared__ unsigned char bytes[4 * GROUP];
    halves[2 * threadIdx.x] = __half(float(in[ITEM] / 256));
    bytes[4 * threadIdx.x + 1] = in[ITEM] % 256;
    __syncthreads();
    const __half2 pair = ((__half2*)halves)[threadIdx.x ^ 70];
    const uchar4 four = ((uchar4*)bytes)[threadIdx.x ^ 70];
    atomicAdd(out, 256 * int(__low2float(__hadd2(pair, pair)) / 2) + four.y);
}

KERNEL(printing) {
    if (threadIdx.x % 50 == 0) printf("%d %s %f\n", in[ITEM], "is", 0.5);
    atomicAdd(out, in[ITEM]);
}

KERNEL(leaves_before_the_barrier) {
    __shared__ int pairs[GROUP / 2];
    if (threadIdx.x >= GROUP / 2) return;
    pairs[threadIdx.x] = in[ITEM] + in[ITEM + GROUP / 2];
    __syncthreads();
    atomicAdd(out, pairs[GROUP / 2 - 1 - threadIdx.x]);
}
