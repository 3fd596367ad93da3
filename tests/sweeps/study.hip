#ifndef LAPS
#define LAPS 1
#endif
static_assert(LAPS > 0, "there must be a lap");

extern "C" __global__ void iterate(unsigned* data) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x, value = data[index];
#pragma unroll 1
  for (unsigned lap = 0; lap < LAPS + (value & 3); ++lap) data[index] += lap;
}
