// Four ways to multiply SIZE x SIZE matrices, over the first `depth` columns of A. `pitch` is SIZE too, but
// known only at run time. The grid is a line of tiles, row by row, so that it can be cut anywhere.
typedef float Vector __attribute__((ext_vector_type(4)));

struct Corner {
    int row, column;
};

template <int TILE>
__device__ inline Corner tile_corner(unsigned first_group) {
    unsigned group = first_group + blockIdx.x;
    return {int(group / (SIZE / TILE) * TILE), int(group % (SIZE / TILE) * TILE)};
}

#define PARAMETERS float *c, const float *a, const float *b, int pitch, int depth, unsigned first_group

extern "C" __global__ __launch_bounds__(256) void sgemm_1(PARAMETERS) {
    Corner corner = tile_corner<16>(first_group);
    int row = corner.row + threadIdx.y, column = corner.column + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < depth; k++) sum += a[row * pitch + k] * b[k * pitch + column];
    c[row * pitch + column] = sum;
}

extern "C" __global__ __launch_bounds__(1024) void sgemm_2(PARAMETERS) {
    __shared__ float of_a[32][32], of_b[32][32];
    Corner corner = tile_corner<32>(first_group);
    int x = threadIdx.x, y = threadIdx.y, row = corner.row + y, column = corner.column + x;
    float sum = 0;
    for (int start = 0; start < depth; start += 32) {
        of_a[y][x] = a[row * pitch + start + x];
        of_b[y][x] = b[(start + y) * pitch + column];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += of_a[y][k] * of_b[k][x];
        __syncthreads();
    }
    c[row * pitch + column] = sum;
}

constexpr int TILE = 128, STEP = 8, COPIES = 4;

template <bool PREFETCH>
__device__ inline void register_tiled(PARAMETERS) {
    alignas(16) __shared__ float of_a[STEP][TILE], of_b[STEP][TILE];
    Corner corner = tile_corner<TILE>(first_group);
    int thread = threadIdx.x, wave = thread / 32, lane = thread % 32;
    // A wave covers 64 columns and 32 rows: 8 x 4 lanes, each with 2 x 2 patches of 4 x 4.
    int column = wave % 2 * 64 + lane % 8 * 4, row = wave / 2 * 32 + lane / 8 * 4;
    float next_a[COPIES], next_b[COPIES];
    Vector sums[8][2] = {};

    auto fetch = [&](int start) {
        for (int copy = 0; copy < COPIES; copy++) {
            next_a[copy] = a[(corner.row + thread / STEP + 32 * copy) * pitch + start + thread % STEP];
            next_b[copy] = b[(start + thread / TILE + 2 * copy) * pitch + corner.column + thread % TILE];
        }
    };
    auto share = [&] {
        for (int copy = 0; copy < COPIES; copy++) {
            of_a[thread % STEP][thread / STEP + 32 * copy] = next_a[copy];
            of_b[thread / TILE + 2 * copy][thread % TILE] = next_b[copy];
        }
        __syncthreads();
    };

    if (PREFETCH) {
        fetch(0);
        share();
    }
    for (int start = 0; start < depth; start += STEP) {
        bool has_next = start + STEP < depth;
        if (!PREFETCH) {
            fetch(start);
            share();
        } else if (has_next) {
            fetch(start + STEP);
        }
        for (int k = 0; k < STEP; k++) {
            Vector down[2], across[2];
            for (int run = 0; run < 2; run++) {
                down[run] = *(Vector*)&of_a[k][row + 16 * run];
                across[run] = *(Vector*)&of_b[k][column + 32 * run];
            }
#pragma unroll
            for (int y = 0; y < 8; y++)
                for (int run = 0; run < 2; run++) sums[y][run] += down[y / 4][y % 4] * across[run];
        }
        __syncthreads();
        if (PREFETCH && has_next) share();
    }
#pragma unroll
    for (int y = 0; y < 8; y++) {
        float* out = c + (corner.row + row + y / 4 * 16 + y % 4) * pitch + corner.column + column;
        for (int run = 0; run < 2; run++) *(Vector*)&out[32 * run] = sums[y][run];
    }
}

extern "C" __global__ __launch_bounds__(256) void sgemm_3(PARAMETERS) {
    register_tiled<false>(c, a, b, pitch, depth, first_group);
}

extern "C" __global__ __launch_bounds__(256) void sgemm_4(PARAMETERS) {
    register_tiled<true>(c, a, b, pitch, depth, first_group);
}
