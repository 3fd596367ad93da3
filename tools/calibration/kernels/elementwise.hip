extern "C" __global__ void vectoradd(float* sum, const float* left, const float* right, int size) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < size) sum[index] = left[index] + right[index];
}

extern "C" __global__ void relu(float* out, const float* in, int size) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < size) out[index] = in[index] > 0 ? in[index] : 0;
}

// `history` holds the `taps` samples before the input.
extern "C" __global__ void fir(float* out, const float* coefficients, const float* in, const float* history,
                               unsigned taps) {
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (unsigned k = 0; k < taps; k++) {
        if (k <= index)
            sum += coefficients[k] * in[index - k];
        else
            sum += coefficients[k] * history[taps + index - k];
    }
    out[index] = sum;
}

extern "C" __global__ void clear(float* out, int size) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < size) out[index] = 0;
}

// One pass of a bitonic sort: runs of 2 << stage keys are merged by comparing keys `1 << level` apart.
extern "C" __global__ void bitonic_pass(unsigned* keys, unsigned stage, unsigned level) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned distance = 1u << level;
    unsigned left = (thread >> level) * 2 * distance + (thread & (distance - 1));
    unsigned low = min(keys[left], keys[left + distance]), high = max(keys[left], keys[left + distance]);
    bool descends = (thread >> stage) & 1;
    keys[left] = descends ? high : low;
    keys[left + distance] = descends ? low : high;
}
