// One double for each thread. Dynamic LDS limits the occupancy, and `use_lds` is always false.
// With WRAP defined, the index is taken modulo it.
extern __shared__ double ballast[];

__device__ inline unsigned thread_index(unsigned first_group) {
    return (first_group + blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned element(unsigned thread) {
#ifdef WRAP
    return thread % WRAP;
#else
    return thread;
#endif
}

extern "C" __global__ void stream_write(double* data, unsigned long threads, unsigned first_group,
                                        int use_lds) {
    unsigned thread = thread_index(first_group);
    if (thread >= threads) return;
    if (use_lds) ballast[threadIdx.x] = data[0];
    data[element(thread)] = 0.5;
    if (use_lds) data[0] = ballast[0];
}

extern "C" __global__ void stream_read(double* data, unsigned long threads, unsigned first_group,
                                       int use_lds) {
    unsigned thread = thread_index(first_group);
    if (thread >= threads) return;
    if (use_lds) ballast[threadIdx.x] = data[0];
    double value = data[element(thread)];
    if (value == -1.0) data[element(thread)] = 1.0;
    if (use_lds) data[0] = ballast[0];
}

extern "C" __global__ void scale(double* out, const double* in, int elements) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < elements) out[index] = 0.25 * in[index];
}
