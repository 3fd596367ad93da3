// Three ways to transpose a row-major matrix of n x n, where n is a multiple of 32.
// Each takes one group of 32 x 8 work-items for a tile of 32 x 32.
constexpr int TILE = 32, ROWS = 8;

__global__ void naive(const float* __restrict__ in, float* __restrict__ out, int n) {
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
  for (int step = 0; step < TILE; step += ROWS) {
    const int y = threadIdx.y + step;
    const float value = in[(top + y) * n + left + x];
    out[(left + x) * n + top + y] = value;
  }
}

// Turns the tile over in LDS, so that neighbouring lanes touch neighbouring addresses both ways.
template <int PITCH>
__device__ void through_lds(const float* in, float* out, int n) {
  __shared__ float tile[TILE][PITCH];
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;
  for (int step = 0; step < TILE; step += ROWS) {
    const int y = threadIdx.y + step;
    tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int step = 0; step < TILE; step += ROWS) {
    const int y = threadIdx.y + step;
    const float value = tile[x][y];
    out[(left + y) * n + top + x] = value;
  }
}

__global__ void tiled(const float* in, float* out, int n) { through_lds<TILE>(in, out, n); }

// One more float in each row puts the floats of a column in different banks.
__global__ void padded(const float* in, float* out, int n) { through_lds<TILE + 1>(in, out, n); }
