// Each lap finds a place in a table with STEPS rounds of integer arithmetic, and does 16 multiply-adds.
extern "C" __global__ void look_up(const float* table, float* sums, int laps, unsigned key) {
  unsigned place = threadIdx.x;
  float sum = 0;
#pragma unroll 4
  for (int lap = 0; lap < laps; lap++) {
#pragma unroll
    for (int step = 0; step < STEPS; step++) place = (place ^ place >> 3) & key | lap;
    float value = table[place & 7];
#pragma unroll
    for (int step = 0; step < 16; step++) sum = sum * value + value;
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
