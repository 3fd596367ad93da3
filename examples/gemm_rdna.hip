// C = A * B with the WMMA instructions of RDNA 3 and 4 in wave32, for row-major matrices: A is m x k and
// B is k x n, both of halves, and C is of floats.
//
// A block of four waves computes a 64 x 64 tile of C, each wave 16 of its rows. One instruction multiplies
// two 16 x 16 matrices, which are spread over the registers of the whole wave.
#include <hip/hip_runtime.h>

#ifdef __GFX12__
constexpr int SHARE = 8;  // RDNA 4: the two halves of a wave share out k, and the rows of C in two runs
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
__device__ int row_of(int item, int side) { return 8 * side + item; }
#else
constexpr int SHARE = 16;  // RDNA 3: both halves hold all of k, and take turns at the rows of C
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
__device__ int row_of(int item, int side) { return 2 * item + side; }
#endif

using halves = _Float16 __attribute__((ext_vector_type(SHARE), aligned(16)));
using float8 = float __attribute__((ext_vector_type(8)));

constexpr int THREADS = 128;
constexpr int TILE = 64;
constexpr int DEPTH = 32;

__global__ void __launch_bounds__(THREADS)
gemm_rdna(const _Float16* a, const _Float16* b, float* c, int m, int n, int k) {
  // A lane needs values that are neighbours along k, so B is transposed on its way here.
  // The padding spreads the rows over the banks.
  __shared__ alignas(16) _Float16 a_slice[TILE][DEPTH + 8], b_slice[TILE][DEPTH + 8];

  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE, wave_top = threadIdx.x / 32 * 16;
  const int line = threadIdx.x % 16;      // the lane's row of A, and its column of B and C
  const int side = threadIdx.x / 16 % 2;  // which half of the wave it is in
  float8 sums[TILE / 16] = {};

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

    for (int depth = 0; depth < DEPTH; depth += 16) {
      const int own_depth = depth + SHARE * side % 16;
      halves from_a = *reinterpret_cast<halves*>(&a_slice[wave_top + line][own_depth]);
      for (int part = 0; part < TILE / 16; part++) {
        halves from_b = *reinterpret_cast<halves*>(&b_slice[16 * part + line][own_depth]);
        sums[part] = WMMA(from_a, from_b, sums[part]);
      }
    }
    __syncthreads();
  }

  for (int part = 0; part < TILE / 16; part++) {
    for (int item = 0; item < 8; item++) {
      int row = top + wave_top + row_of(item, side), column = left + 16 * part + line;
      if (row < m && column < n) c[row * n + column] = sums[part][item];
    }
  }
}
