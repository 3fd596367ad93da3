#include "planted.h"

TWINS(fill, int* out, int n) {
  const int i = blockIdx.x * ITEMS + threadIdx.x;
  if (PLANTED ? i <= n : i < n) out[i] = i + 1;
}

TWINS(differences, const int* in, int* out, int n) {
  const int i = threadIdx.x;
  if (i >= (PLANTED ? n : n - 1)) return;
  const int next = opaque(in[i + 1]);
  out[i] = next - in[i];
}

TWINS(shift_right, const int* in, int* out) {
  const int i = threadIdx.x;
  if (PLANTED || i > 0) out[i] = in[i - 1];
}

TWINS(terminate, char* text, int length) { text[PLANTED ? length : length - 1] = 0; }

// Right only where the size is a multiple of four.
__global__ void clear_by_words(int* words, int bytes) {
  if (4 * (int)threadIdx.x < bytes) words[threadIdx.x] = 0;
}

TWINS(count_values, const int* values, int* counts, int bins) {
  const int bin = min(values[threadIdx.x], PLANTED ? bins : bins - 1);
  atomicAdd(&counts[bin], 1);
}

TWINS(reverse_in_lds, const int* in, int* out, int n) {
  __shared__ int tile[100];
  const int i = threadIdx.x;
  if (PLANTED ? i <= n : i < n) tile[i] = in[i];
  __syncthreads();
  if (i < n) out[i] = tile[n - 1 - i];
}

TWINS(reverse_in_dynamic_lds, const int* in, int* out, int n) {
  extern __shared__ int staged[];
  const int i = threadIdx.x;
  if (i < n) staged[i] = in[i];
  __syncthreads();
  if (i >= n) return;
  const int mirrored = staged[PLANTED ? n - i : n - 1 - i];
  out[i] = mirrored;
}

// Too long to be kept in registers.
TWINS(private_table, const int* keys, int* out) {
  int table[80];
#pragma nounroll
  for (int i = 0; i < 80; i++) table[i] = opaque(3 * i);
  const unsigned key = keys[threadIdx.x];
  const int value = table[PLANTED ? key : key % 80];
  out[threadIdx.x] = value;
}

__global__ void read_through_table(int* const* rows, int* out) {
  const int* row = rows[0];
  const int value = opaque(row[threadIdx.x]);
  out[threadIdx.x] = value;
}

__device__ const int primes[4] = {2, 3, 5, 7};
__device__ int spare[4] = {2, 3, 5, 7};

TWINS(double_table, int* out) {
  int* table = opaque(PLANTED ? const_cast<int*>(primes) : spare);
  const int doubled = 2 * table[threadIdx.x];
  table[threadIdx.x] = doubled;
  out[threadIdx.x] = doubled;
}

__global__ void negate_in_place(const int* in) { const_cast<int*>(in)[threadIdx.x] *= -1; }

#ifdef __GFX9__
constexpr int RAW_BUFFER = 0x00020000;
#else
constexpr int RAW_BUFFER = 0x31004000;
#endif

// Lanes beyond the descriptor's size read zero and write nothing.
TWINS(ranged_increment, int* data, int* seen, int n) {
  const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 4 * (PLANTED ? n + 1 : n), RAW_BUFFER);
  const int value = __builtin_amdgcn_raw_buffer_load_b32(buffer, 4 * threadIdx.x, 0, 0);
  __builtin_amdgcn_raw_buffer_store_b32(value + 1, buffer, 4 * threadIdx.x, 0, 0);
  seen[threadIdx.x] = value;
}
