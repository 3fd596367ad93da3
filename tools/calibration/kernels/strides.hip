// One group of 1,024 threads loads from the first cache, in a pattern that `base` sets.
__device__ inline void load_repeatedly(const TYPE* base, int iterations, int zero, TYPE* sums) {
    TYPE sum = 0;
#pragma unroll 1
    for (int iteration = 0; iteration < iterations; iteration++) {
        base += zero;
        for (int offset = 0; offset < 32; offset += 8) sum += base[offset] * base[offset + 4];
    }
    if (sum != 0) sums[threadIdx.y * blockDim.x + threadIdx.x] = sum;
}

extern "C" __global__ void l1_stride(const TYPE* data, int stride, int iterations, int zero, TYPE* sums) {
    load_repeatedly(data + threadIdx.x % 64 * stride, iterations, zero, sums);
}

extern "C" __global__ void l1_block(const TYPE* data, int pitch, int iterations, int zero, TYPE* sums) {
    load_repeatedly(data + threadIdx.x % 64 + pitch * (threadIdx.y % 32 + 1), iterations, zero, sums);
}
