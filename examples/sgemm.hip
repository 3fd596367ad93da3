// C = A * B for row-major matrices: A is m x k, B is k x n.
//
// A block of 16 x 16 threads computes a 64 x 64 tile of C. It walks along k, staging a slice of A and
// one of B in LDS, and each thread keeps a 4 x 4 patch of sums in registers. So a value loaded from
// memory is used 64 times, and one read from LDS four times.
#include <hip/hip_runtime.h>

constexpr int THREADS = 16;  // along each side of a block
constexpr int PATCH = 4;
constexpr int TILE = THREADS * PATCH;
constexpr int DEPTH = THREADS;

__global__ void __launch_bounds__(THREADS * THREADS)
sgemm(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_slice[TILE][DEPTH + 1];  // padded, so that a column is spread over the banks
  __shared__ float b_slice[DEPTH][TILE];

  const int tx = threadIdx.x, ty = threadIdx.y;
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  float sums[PATCH][PATCH] = {};

  for (int start = 0; start < k; start += DEPTH) {
    // Neighbouring threads load neighbouring addresses. Zeros stand in beyond the edges.
    for (int i = 0; i < PATCH; i++) {
      int row = ty + i * THREADS, column = tx + i * THREADS;
      a_slice[row][tx] = top + row < m && start + tx < k ? a[(top + row) * k + start + tx] : 0;
      b_slice[ty][column] = start + ty < k && left + column < n ? b[(start + ty) * n + left + column] : 0;
    }
    __syncthreads();

    for (int depth = 0; depth < DEPTH; depth++)
      for (int i = 0; i < PATCH; i++)
        for (int j = 0; j < PATCH; j++)
          sums[i][j] += a_slice[ty + i * THREADS][depth] * b_slice[depth][tx + j * THREADS];
    __syncthreads();
  }

  for (int i = 0; i < PATCH; i++) {
    for (int j = 0; j < PATCH; j++) {
      int row = top + ty + i * THREADS, column = left + tx + j * THREADS;
      if (row < m && column < n) c[row * n + column] = sums[i][j];
    }
  }
}
