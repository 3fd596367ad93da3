// Reads an array of zeros from end to end, then goes back to its start and times a chain of loads there.
// They are answered by the nearest cache that was large enough to keep the whole array.
__global__ void revisit(const int* zeros, int* out, unsigned count, unsigned line) {
  int sum = 0;
#pragma unroll 8
  for (unsigned i = threadIdx.x * line; i < count; i += blockDim.x * line) sum += zeros[i];

  // Each address depends on the load before it, so the loads go one at a time.
  unsigned next = sum;
#pragma nounroll
  for (int probe = 0; probe < 32; probe++) next += line + zeros[next];
  *out = next;
}
