// Every group reads the same two arrays of VECTORS elements, again and again.
typedef float Vector __attribute__((ext_vector_type(4)));

constexpr int VISITS = VECTORS / BLOCK;

extern "C" __global__ __launch_bounds__(BLOCK) void reread(const Vector* data, int passes, int zero,
                                                           Vector* sums) {
    const Vector* mine = data + threadIdx.x;
    Vector sum = 0;
#pragma unroll 1
    for (int done = 0; done < passes; done += UNROLL) {
#pragma unroll
        for (int pass = 0; pass < UNROLL; pass++) {
            mine += zero;
#pragma unroll 32
            for (int visit = 0; visit < VISITS; visit++)
                sum += mine[visit * BLOCK] * mine[VECTORS + visit * BLOCK];
            sum *= 0.5f;
        }
    }
    // Only data that is not all zeros gets this far.
    if (sum.x + sum.y + sum.z + sum.w != 0) sums[threadIdx.x] = sum;
}
