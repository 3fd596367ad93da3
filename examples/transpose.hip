// Transposes a row-major matrix of `rows` x `columns`. Launch one block of 32 x 8 threads per tile.
//
// Done directly, either the reads or the writes would be a whole row apart. Turning each tile over in
// LDS lets neighbouring threads touch neighbouring addresses both ways.
#include <hip/hip_runtime.h>

constexpr int TILE = 32;

// With -DPADDING=0, a column of the tile lies in a single LDS bank, and its reads take turns.
#ifndef PADDING
#define PADDING 1
#endif

__global__ void transpose(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[TILE][TILE + PADDING];
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, x = threadIdx.x;

  for (int y = threadIdx.y; y < TILE; y += blockDim.y)
    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  __syncthreads();

  for (int y = threadIdx.y; y < TILE; y += blockDim.y)
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}
