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

// Groups of 8 x 8 make 32 x 32 outputs, over `steps` x 32 columns of A. As in the measured kernel, every
// group takes A's first 32 rows, and stages them in the same place in global memory.
extern "C" __global__ void multiply(Vector* c, const Vector* a, const Vector* b, Vector* staging, int pitch,
                                    int steps) {
    int x = threadIdx.x, y = threadIdx.y, column = 8 * blockIdx.x + x;
    Vector sums[4] = {};
    for (int step = 0; step < steps; step++) {
        for (int row = 0; row < 4; row++)
            staging[(4 * y + row) * 8 + x] = a[(4 * y + row) * pitch + 8 * step + x];
        __syncthreads();
        for (int part = 0; part < 8; part++) {
            Vector of_a[4], of_b[4];
            for (int row = 0; row < 4; row++) of_a[row] = staging[(4 * y + row) * 8 + part];
            for (int k = 0; k < 4; k++) of_b[k] = b[(32 * step + 4 * part + k) * pitch + column];
            // The measured kernel finishes each output's four products before it adds them to the sum.
            for (int row = 0; row < 4; row++)
                for (int lane = 0; lane < 4; lane++) {
                    float products = of_a[row][0] * of_b[0][lane];
                    for (int k = 1; k < 4; k++) products += of_a[row][k] * of_b[k][lane];
                    sums[row][lane] += products;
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
