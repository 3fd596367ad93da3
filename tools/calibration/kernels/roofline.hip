// Each group of 256 streams through its own `owned` floats of two arrays, with STEPS multiply-adds for each.
constexpr int BLOCK = 256;

extern "C" __global__ __launch_bounds__(BLOCK) void roofline(const float* left, const float* right, int owned,
                                                             int iterations, float* sums) {
    size_t start = (size_t)blockIdx.x * owned + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int iteration = 0; iteration < iterations; iteration++) {
        size_t index = start + 2 * BLOCK * iteration;
        float a = left[index], b = right[index], a2 = left[index + BLOCK], b2 = right[index + BLOCK];
        float v = a - b, v2 = a2 - b2;
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            v = v * a - b;
            v2 = v2 * a2 - b2;
        }
        sum += v + v2;
    }
    sums[blockIdx.x * BLOCK + threadIdx.x] = sum;
}
