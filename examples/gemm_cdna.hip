// C = A * B on the matrix cores of CDNA, for row-major matrices: A is m x k and B is k x n, both of
// halves, and C is of floats.
//
// A block of four waves computes a 64 x 64 tile of C, each wave a 32 x 32 quarter. One MFMA instruction
// multiplies 32 x 8 by 8 x 32 values, which are spread over the registers of the whole wave.
#include <hip/hip_runtime.h>

using half4 = _Float16 __attribute__((ext_vector_type(4)));
using float16 = float __attribute__((ext_vector_type(16)));

constexpr int THREADS = 256;
constexpr int TILE = 64;
constexpr int DEPTH = 32;

__global__ void __launch_bounds__(THREADS)
gemm_cdna(const _Float16* a, const _Float16* b, float* c, int m, int n, int k) {
  // A lane needs four values that are neighbours along k, so B is transposed on its way here.
  // The padding spreads the rows over the banks.
  __shared__ alignas(half4) _Float16 a_slice[TILE][DEPTH + 4], b_slice[TILE][DEPTH + 4];

  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  const int wave = threadIdx.x / 64, wave_top = wave / 2 * 32, wave_left = wave % 2 * 32;
  const int line = threadIdx.x % 32;      // the lane's row of A, and its column of B and C
  const int side = threadIdx.x / 32 % 2;  // the two halves of a wave share out k, and the rows of C
  float16 sums = {};

  for (int start = 0; start < k; start += DEPTH) {
    // Neighbouring threads load neighbouring addresses. Zeros stand in beyond the edges.
    for (int i = threadIdx.x; i < TILE * DEPTH; i += THREADS) {
      int row = top + i / DEPTH, depth = start + i % DEPTH;
      a_slice[i / DEPTH][i % DEPTH] = row < m && depth < k ? a[row * k + depth] : _Float16(0);
    }
    for (int i = threadIdx.x; i < TILE * DEPTH; i += THREADS) {
      int column = left + i % TILE, depth = start + i / TILE;
      b_slice[i % TILE][i / TILE] = column < n && depth < k ? b[depth * n + column] : _Float16(0);
    }
    __syncthreads();

    for (int depth = 0; depth < DEPTH; depth += 8) {
      half4 from_a = *reinterpret_cast<half4*>(&a_slice[wave_top + line][depth + 4 * side]);
      half4 from_b = *reinterpret_cast<half4*>(&b_slice[wave_left + line][depth + 4 * side]);
      sums = __builtin_amdgcn_mfma_f32_32x32x8f16(from_a, from_b, sums, 0, 0, 0);
    }
    __syncthreads();
  }

  // The halves of the wave take turns at four rows.
  for (int i = 0; i < 16; i++) {
    int row = top + wave_top + i / 4 * 8 + 4 * side + i % 4, column = left + wave_left + line;
    if (row < m && column < n) c[row * n + column] = sums[i];
  }
}
