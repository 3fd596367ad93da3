// Inclusive prefix sums in a single pass, by decoupled look-back (Merrill and Garland).
//
// Each block scans one tile and publishes the tile's total. To learn the sum of everything before
// it, it then walks back over earlier tiles, adding their totals until it meets one that already
// knows its own prefix. Blocks wait for each other through memory, so this tests forward progress.
//
// Launch one block of TILE threads per tile. `states` (one per tile) and `ticket` must start as zero.
#include <hip/hip_runtime.h>

constexpr int TILE = 256;

// A tile's state is one 64-bit word, so that its status and its sum are always seen together.
enum Status : uint64_t { PENDING, TILE_TOTAL, FULL_PREFIX };

__device__ void publish(uint64_t* state, Status status, unsigned sum) {
  __hip_atomic_store(state, status << 32 | sum, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__device__ unsigned look_back(uint64_t* states, int tile) {
  unsigned before = 0;
  for (int earlier = tile - 1; earlier >= 0;) {
    uint64_t state = __hip_atomic_load(&states[earlier], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    if (state >> 32 == PENDING) continue;
    before += (unsigned)state;
    if (state >> 32 == FULL_PREFIX) break;
    earlier--;
  }
  return before;
}

__device__ unsigned block_scan(unsigned value) {
  __shared__ unsigned wave_totals[TILE / 32];
  const int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;

  for (int distance = 1; distance < warpSize; distance *= 2) {
    unsigned earlier = __shfl_up(value, distance);
    if (lane >= distance) value += earlier;
  }
  if (lane == warpSize - 1) wave_totals[wave] = value;
  __syncthreads();

  for (int earlier = 0; earlier < wave; earlier++) value += wave_totals[earlier];
  return value;
}

__global__ void __launch_bounds__(TILE)
scan(const unsigned* x, unsigned* sums, uint64_t* states, unsigned* ticket, int n) {
  __shared__ unsigned tile, before;

  // Tiles go out in the order in which blocks start, so no block waits for one that has not.
  if (threadIdx.x == 0) tile = atomicAdd(ticket, 1u);
  __syncthreads();

  const int i = tile * TILE + threadIdx.x;
  const unsigned within = block_scan(i < n ? x[i] : 0);

  if (threadIdx.x == TILE - 1) {
    publish(&states[tile], TILE_TOTAL, within);
    before = look_back(states, tile);
    publish(&states[tile], FULL_PREFIX, before + within);
  }
  __syncthreads();

  if (i < n) sums[i] = before + within;
}
