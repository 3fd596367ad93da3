// Groups of 1,024 threads each read one of `regions` interleaved parts of an array.
// The sums are stored only for data that is not all zeros.
typedef float Vector __attribute__((ext_vector_type(4)));

constexpr int BLOCK = 1024;

extern "C" __global__ __launch_bounds__(BLOCK) void shared_cache_read_a(const Vector* data, int regions,
                                                                        int first_group, float* sums) {
    int region = (first_group + blockIdx.x) % regions;
    Vector sum = 0;
    for (int k = 0; k < 24; k++) sum += data[BLOCK * (regions * k + region) + threadIdx.x];
    float total = sum.x + sum.y + sum.z + sum.w;
    if (total != 0) sums[threadIdx.x] = total;
}

extern "C" __global__ __launch_bounds__(BLOCK) void shared_cache_read_b(const double* data, int regions,
                                                                        int first_group, float* sums) {
    int region = (first_group + blockIdx.x) % regions;
    double sum = 0;
    for (int k = 0; k < 32; k++) {
        int index = 2 * BLOCK * (regions * k + region) + threadIdx.x;
        sum += data[index] * data[index + BLOCK];
    }
    if (sum != 0) sums[threadIdx.x] = sum;
}
