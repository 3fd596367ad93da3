#include "planted.h"

TWINS(histogram, const int* values, int* counts) {
  __shared__ int bins[ITEMS];
  if (!PLANTED) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[values[threadIdx.x]], 1);
  __syncthreads();
  counts[threadIdx.x] = bins[threadIdx.x];
}

// These set the first n entries of a tile, and all work-items then read their own.
__device__ __forceinline__ int staged(const int* in, int n) {
  __shared__ int tile[ITEMS];
  if ((int)threadIdx.x < n) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  return opaque(tile[opaque(threadIdx.x)]);
}

__global__ void copy(const int* in, int* out, int n) {
  const int value = staged(in, n);
  out[threadIdx.x] = value;
}

__global__ void compute(const int* in, int* out, int n) {
  const float scaled = 1.5f * staged(in, n) + 2;
  out[threadIdx.x] = (int)scaled ^ 1;
}

__global__ void branch(const int* in, int* out, int n) {
  const int value = staged(in, n);
  if (value % 2 == 0)
    out[threadIdx.x] = 1;
}

__global__ void gather(const int* in, int* out, int n) {
  const unsigned index = (staged(in, n) - 1u) % ITEMS;
  const int gathered = opaque(in[index]);
  out[threadIdx.x] = gathered;
}

__global__ void unused(const int* in, int* out, int n) {
  opaque(3 * staged(in, n));
  out[threadIdx.x] = in[threadIdx.x];
}

TWINS(choose, const int* in, int* out, int n) {
  const int i = threadIdx.x, value = staged(in, n);
  out[i] = (PLANTED ? i <= n : i < n) ? value : -1;
}

TWINS(mask, const int* in, int* out, int n) {
  const int i = threadIdx.x, keep = opaque((PLANTED ? i <= n : i < n) ? -1 : 0);
  out[i] = staged(in, n) & keep;
}

// Lane 0 of the first wave sums 16 lanes, or too many.
TWINS(shuffle_sum, const int* in, int* out, int n) {
  int sum = staged(in, n);
  for (int distance = PLANTED ? 16 : 8; distance > 0; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x == 0) *out = sum;
}

TWINS(low_byte, const int* in, int* out) {
  __shared__ unsigned words[ITEMS];
  reinterpret_cast<unsigned char*>(words)[4 * threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const unsigned word = opaque(words[opaque(threadIdx.x)]);
  out[threadIdx.x] = word & (PLANTED ? 0xffff : 0xff);
}

// Each group finds whatever the last one left in LDS.
TWINS(first_group_sets, int* out) {
  __shared__ int tile[ITEMS];
  if (!PLANTED || blockIdx.x == 0) tile[threadIdx.x] = 7;
  __syncthreads();
  out[blockIdx.x * ITEMS + threadIdx.x] = tile[opaque(threadIdx.x)];
}

// Too long to be kept in registers.
TWINS(private_table, const int* keys, int* out) {
  int table[ITEMS];
#pragma nounroll
  for (int i = 0; i < (PLANTED ? ITEMS - 1 : ITEMS); i++) table[i] = opaque(3 * i);
  const int value = table[keys[threadIdx.x]];
  out[threadIdx.x] = value;
}

__global__ void accumulate(const int* in, int* sums) {
  const int before = opaque(sums[threadIdx.x]);
  sums[threadIdx.x] = before + in[threadIdx.x];
}

__global__ void set_first(int* data, int n) {
  if ((int)threadIdx.x < n) data[threadIdx.x] = 10;
}

// Three bytes of padding follow the tag, and four the count.
struct alignas(16) Record {
  char tag;
  int key, count;
};

__global__ void make_records(Record* records) {
  records[threadIdx.x].tag = 1;
  records[threadIdx.x].key = threadIdx.x;
  records[threadIdx.x].count = 2;
}

__global__ void reverse_records(const Record* in, Record* out) {
  __shared__ Record tile[ITEMS];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[ITEMS - 1 - threadIdx.x];
}

// Hashing a record's bytes takes in its padding.
TWINS(hash_records, const Record* records, int* hashes) {
  const Record* record = &records[threadIdx.x];
  const int first = PLANTED ? *reinterpret_cast<const int*>(record) : record->tag;
  hashes[threadIdx.x] = first + record->key + record->count;
}
