// Kernels with one problem each, on the line that is marked. FIXED takes it away.
#include <hip/hip_runtime.h>

__device__ inline unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ __launch_bounds__(256) void banks(float* out, const float* in) {
    __shared__ float tile[32][32 + FIXED];
    unsigned x = threadIdx.x % 32, y = threadIdx.x / 32;
    for (int row = 0; row < 32; row += 8) tile[y + row][x] = in[thread()] + row;
    __syncthreads();
    float sum = 0;
#pragma unroll 1
    for (int step = 0; step < 32; step++) {
        sum += tile[x][(y + step) % 32];  // banks
    }
    out[thread()] = sum;
}

extern "C" __global__ __launch_bounds__(256) void strides(float* out, const float* in) {
    unsigned threads = gridDim.x * blockDim.x;
    unsigned first = FIXED ? thread() : thread() * 32, step = FIXED ? threads : 1;
    float sum = 0;
#pragma unroll 1
    for (unsigned index = 0; index < 32; index++) {
        sum += in[first + index * step];  // strides
    }
    out[thread()] = sum;
}

extern "C" __global__ __launch_bounds__(256) void registers(float* out, const float* in) {
    if (!FIXED) asm volatile("" ::: "v255");
    float sum = 0;
#pragma unroll 1
    for (unsigned step = 0; step < 32; step++) sum += in[(thread() + 4096 * step) % 65536];
    out[thread()] = sum;
}

extern "C" __global__ __launch_bounds__(256) void divergence(float* out, const float* in) {
    float a = in[thread()], b = a + 1, c = a + 2, d = a + 3;
    if (threadIdx.x % 16 == 0) {
#pragma unroll 8
        for (int step = 0; step < 128; step++) {
            a = a * a + 1, b = b * b + 1, c = c * c + 1, d = d * d + 1;  // divergence
        }
    }
    out[thread()] = a + b + c + d;
}

extern "C" __global__ __launch_bounds__(256) void chain(float* out, const float* in) {
    float value = in[thread()];
#pragma unroll 64
    for (int step = 0; step < 2048; step++) {
        value = value * value + 1;  // chain
    }
    out[thread()] = value;
}

extern "C" __global__ __launch_bounds__(256) void chase(unsigned* out, const unsigned* in) {
    unsigned next = thread();
#pragma unroll 1
    for (int step = 0; step < 64; step++) {
        next = in[next];  // chase
    }
    out[thread()] = next;
}

extern "C" __global__ __launch_bounds__(256) void dram(float4* out, const float4* in) {
    out[thread()] = in[thread()];  // dram
}

extern "C" __global__ __launch_bounds__(256) void atomics(unsigned* out, const unsigned* in) {
    unsigned bin = in[thread()] % 4;
    atomicAdd(out + bin, 1);  // atomics
}

extern "C" __global__ __launch_bounds__(256) void few_groups(float* out, const float* in) {
    for (unsigned index = thread(); index < 65536; index += gridDim.x * blockDim.x) out[index] = 2 * in[index];
}
