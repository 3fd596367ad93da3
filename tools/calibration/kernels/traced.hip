// Equivalents of the small kernels whose waves were traced on RDNA 3 and 4.
typedef float Pair __attribute__((ext_vector_type(2)));

extern "C" __global__ void empty() {}

extern "C" __global__ __launch_bounds__(3) void plus(float* sum, const float* left, const float* right) {
    sum[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x];
}

// Each group of 16 makes one element of a 32 x 32 product.
extern "C" __global__ __launch_bounds__(16) void gemm(float* c, const float* a, const float* b) {
    alignas(16) __shared__ float parts[16];
    int thread = threadIdx.x, row = blockIdx.y, column = blockIdx.x;
    Pair of_a = *(const Pair*)&a[32 * row + 2 * thread];
    parts[thread] = of_a.x * b[64 * thread + column] + of_a.y * b[64 * thread + column + 32];
    __syncthreads();
    if (thread == 0) {
        float sum = 0;
        for (int part = 0; part < 16; part++) sum += parts[part];
        c[32 * row + column] = sum;
    }
}

extern "C" __global__ __launch_bounds__(128) void sync(int* out) {
    __shared__ int indices[129];
    asm volatile("" : : "s"(out) : "memory");  // the traced kernel waits for its argument first
    indices[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int neighbour = indices[threadIdx.x + 1];
    out[threadIdx.x] = threadIdx.x + 1 < 128 ? neighbour : -1;
}
