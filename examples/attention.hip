// Attention, softmax(Q K^T / sqrt(64)) V, on the matrix cores of CDNA. Q, K, V and the output are
// heads x length x 64.
//
// A wave takes 16 queries and walks through the keys, 16 at a time. The scores never reach memory: it keeps
// the largest one so far and the sum of the weights, and rescales what it has whenever the largest grows.
//
// Both products are computed transposed. A lane then serves one query throughout, and the result of the
// first MFMA is already laid out as the second wants its B.
#include <hip/hip_runtime.h>

using half4 = _Float16 __attribute__((ext_vector_type(4)));
using floats = float __attribute__((ext_vector_type(4)));

constexpr int WIDTH = 64;  // of a head
constexpr int PARTS = WIDTH / 16;
constexpr float SCALE = 0.125f;

__device__ floats multiply_add(half4 a, half4 b, floats c) {
  return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0);
}

__global__ void __launch_bounds__(64)
attention(const _Float16* q, const _Float16* k, const _Float16* v, float* output, int length) {
  // Four lanes, 16 apart, share a query. Of every 16 keys or columns each takes four, from `own` on.
  const int line = threadIdx.x % 16, own = threadIdx.x / 16 * 4;
  const int query = blockIdx.x * 16 + line;
  // Rows past the end repeat the last one.
  auto row = [&](int index) { return (blockIdx.y * length + min(index, length - 1)) * WIDTH; };

  half4 from_q[PARTS];
  for (int part = 0; part < PARTS; part++)
    from_q[part] = *reinterpret_cast<const half4*>(q + row(query) + 16 * part + own);

  floats sums[PARTS] = {};
  float largest = -INFINITY, total = 0;

  for (int first = 0; first < length; first += 16) {
    floats scores = {};
    for (int part = 0; part < PARTS; part++) {
      half4 from_k = *reinterpret_cast<const half4*>(k + row(first + line) + 16 * part + own);
      scores = multiply_add(from_k, from_q[part], scores);
    }

    const float before = largest;
    for (int i = 0; i < 4; i++) {
      scores[i] = first + own + i < length ? scores[i] * SCALE : -INFINITY;
      largest = fmaxf(largest, scores[i]);
    }
    largest = fmaxf(largest, __shfl_xor(largest, 16));
    largest = fmaxf(largest, __shfl_xor(largest, 32));

    const float shrink = __expf(before - largest);
    half4 weights;
    total *= shrink;
    for (int i = 0; i < 4; i++) {
      weights[i] = __expf(scores[i] - largest);
      total += weights[i];
    }

    for (int part = 0; part < PARTS; part++) {
      half4 from_v;
      for (int i = 0; i < 4; i++) from_v[i] = v[row(first + own + i) + 16 * part + line];
      sums[part] = multiply_add(from_v, weights, sums[part] * shrink);
    }
  }

  total += __shfl_xor(total, 16);
  total += __shfl_xor(total, 32);
  if (query >= length) return;
  for (int part = 0; part < PARTS; part++)
    *reinterpret_cast<floats*>(output + row(query) + 16 * part + own) = sums[part] / total;
}
