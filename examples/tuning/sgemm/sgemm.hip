// Five ways to compute C = A * B for row-major matrices of N x N. Groups have 16 x 16 work-items.
constexpr int N = 256, SIDE = 16;

// A work-item for each element of C.
__global__ void naive(const float* a, const float* b, float* c) {
  const int row = blockIdx.x * SIDE + threadIdx.x, column = blockIdx.y * SIDE + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < N; k++) {
    const float from_a = a[row * N + k];
    const float from_b = b[k * N + column];
    sum += from_a * from_b;
  }
  c[row * N + column] = sum;
}

// The same with x and y exchanged, so that neighbouring lanes take neighbouring columns.
__global__ void coalesced(const float* a, const float* b, float* c) {
  const int row = blockIdx.y * SIDE + threadIdx.y, column = blockIdx.x * SIDE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < N; k++) {
    const float from_a = a[row * N + k];
    const float from_b = b[k * N + column];
    sum += from_a * from_b;
  }
  c[row * N + column] = sum;
}

// The group copies a tile of A and one of B to LDS, where each value is read 16 times.
__global__ void tiled(const float* a, const float* b, float* c) {
  __shared__ float a_tile[SIDE][SIDE], b_tile[SIDE][SIDE];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * SIDE + y, column = blockIdx.x * SIDE + x;
  float sum = 0;
  for (int start = 0; start < N; start += SIDE) {
    a_tile[y][x] = a[row * N + start + x];
    b_tile[y][x] = b[(start + y) * N + column];
    __syncthreads();
    for (int k = 0; k < SIDE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * N + column] = sum;
}

// Each work-item keeps 4 x 4 sums in registers, so eight values from LDS feed sixteen multiply-adds.
constexpr int PATCH = 4, TILE = SIDE * PATCH;

__global__ void __launch_bounds__(SIDE * SIDE) blocked(const float* a, const float* b, float* c) {
  __shared__ float a_tile[TILE][SIDE], b_tile[SIDE][TILE];
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  float sums[PATCH][PATCH] = {};
  for (int start = 0; start < N; start += SIDE) {
    for (int i = 0; i < PATCH; i++) {
      a_tile[y + i * SIDE][x] = a[(top + y + i * SIDE) * N + start + x];
      b_tile[y][x + i * SIDE] = b[(start + y) * N + left + x + i * SIDE];
    }
    __syncthreads();
    for (int k = 0; k < SIDE; k++)
      for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++) sums[i][j] += a_tile[y + i * SIDE][k] * b_tile[k][x * PATCH + j];
    __syncthreads();
  }
  for (int i = 0; i < PATCH; i++)
    for (int j = 0; j < PATCH; j++) c[(top + y + i * SIDE) * N + left + x * PATCH + j] = sums[i][j];
}

// Each of the four waves gives a quarter of the tile to its matrix core. One instruction multiplies 32 x 2
// by 2 x 32 values, of which a lane supplies one each, so two values from LDS feed 32 multiply-adds.
#if __has_builtin(__builtin_amdgcn_mfma_f32_32x32x2f32)  // CDNA only
using Sums = float __attribute__((ext_vector_type(16)));

__global__ void __launch_bounds__(SIDE * SIDE) matrix(const float* a, const float* b, float* c) {
  __shared__ float a_tile[TILE][SIDE + 1], b_tile[SIDE][TILE];  // A is read by columns, so it is padded
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  const int item = y * SIDE + x, wave = item / 64, line = item % 32, half = item / 32 % 2;
  const int wave_top = wave / 2 * 32, wave_left = wave % 2 * 32;
  Sums sums = {};
  for (int start = 0; start < N; start += SIDE) {
    for (int i = 0; i < PATCH; i++) {
      a_tile[y + i * SIDE][x] = a[(top + y + i * SIDE) * N + start + x];
      b_tile[y][x + i * SIDE] = b[(start + y) * N + left + x + i * SIDE];
    }
    __syncthreads();
    for (int k = 0; k < SIDE; k += 2) {
      const float from_a = a_tile[wave_top + line][k + half], from_b = b_tile[k + half][wave_left + line];
      sums = __builtin_amdgcn_mfma_f32_32x32x2f32(from_a, from_b, sums, 0, 0, 0);
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; i++)  // the halves of a wave take turns at four rows
    c[(top + wave_top + i / 4 * 8 + half * 4 + i % 4) * N + left + wave_left + line] = sums[i];
}
#endif
