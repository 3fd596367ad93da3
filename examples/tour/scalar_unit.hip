// Every work-item stirs the same stream of random numbers into a value of its own.

__device__ unsigned stir(unsigned value, unsigned random) {
#pragma unroll 32
  for (int step = 0; step < 512; step++) {
    random ^= random << 13;  // these three lines give the same in every lane
    random ^= random >> 17;
    random ^= random << 5;
    value = (value ^ random) + (value >> 3);  // these differ from lane to lane
    value = (value ^ value >> 11) + (random & value);
  }
  return value;
}

// The seeds are all equal, but the compiler cannot know that, so each lane computes the stream.
__global__ void seed_per_lane(unsigned* values, const unsigned* seeds) {
  values[threadIdx.x] = stir(values[threadIdx.x], seeds[threadIdx.x]);
}

// Here it can, and gives the stream to the scalar unit.
__global__ void seed_per_wave(unsigned* values, const unsigned* __restrict__ seeds) {
  values[threadIdx.x] = stir(values[threadIdx.x], seeds[0]);
}
