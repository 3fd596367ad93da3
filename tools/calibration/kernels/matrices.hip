typedef float Vector __attribute__((ext_vector_type(4)));

// Groups of 16 x 16 transpose tiles of 64 x 64, which they take along diagonals.
extern "C" __global__ __launch_bounds__(256) void transpose(Vector* out, const Vector* in, unsigned tiles) {
    __shared__ Vector tile[64][16];
    unsigned x = threadIdx.x, y = threadIdx.y, pitch = tiles * 16;
    unsigned tile_row = blockIdx.x, tile_column = (blockIdx.x + blockIdx.y) % tiles;
    for (int row = 0; row < 4; row++)
        tile[4 * y + row][x] = in[(64 * tile_row + 4 * y + row) * pitch + 16 * tile_column + x];
    __syncthreads();
    Vector patch[4];
    for (int row = 0; row < 4; row++) patch[row] = tile[4 * x + row][y];
    for (int row = 0; row < 4; row++)
        out[(64 * tile_column + 4 * y + row) * pitch + 16 * tile_row + x] =
            Vector{patch[0][row], patch[1][row], patch[2][row], patch[3][row]};
}

// Groups of 8 x 8 make 32 x 32 outputs, over `steps` x 32 columns of A. As in the measured kernels, every
// group takes A's first 32 rows, and learns its width at run time, which keeps the inner loop rolled. The
// rows are staged IN_LDS, or else by all groups in one place in global memory.
extern "C" __global__ void multiply(float4* c, const float4* a, const float4* b, float4* staging, int pitch,
                                    int steps) {
#if IN_LDS
    __shared__ float4 tile[32 * 8];
    staging = tile;
#endif
    int x = threadIdx.x, y = threadIdx.y, side = blockDim.x, column = side * blockIdx.x + x;
    float4 sums[4] = {};
    for (int step = 0; step < steps; step++) {
        for (int row = 0; row < 4; row++)
            staging[(4 * y + row) * side + x] = a[(4 * y + row) * pitch + side * step + x];
        __syncthreads();
        for (int part = 0; part < side; part++) {
            float4 of_b[4];
            for (int k = 0; k < 4; k++) of_b[k] = b[(4 * (side * step + part) + k) * pitch + column];
            // The measured kernels finish four products before they add them to the sum.
            for (int row = 0; row < 4; row++) {
                float4 of_a = staging[(4 * y + row) * side + part];
                sums[row] += of_a.x * of_b[0] + of_a.y * of_b[1] + of_a.z * of_b[2] + of_a.w * of_b[3];
            }
        }
        __syncthreads();
    }
    for (int row = 0; row < 4; row++) c[(32 * blockIdx.y + 4 * y + row) * pitch + column] = sums[row];
}

// In these two the pointers may alias, so the sum is stored at every step.
extern "C" __global__ void matrix_times_vector(float* out, const float* matrix, const float* in, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    out[i] = 0;
    for (int j = 0; j < size; j++) out[i] += matrix[i * size + j] * in[j];
}

extern "C" __global__ void vector_times_matrix(float* out, const float* matrix, const float* in, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    out[i] = 0;
    for (int j = 0; j < size; j++) out[i] += matrix[j * size + i] * in[j];
}
