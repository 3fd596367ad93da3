// Loads a value, computes with it for a while, and loads the next. Compile with -DLAST_VGPR='"v23"'.
__global__ void __launch_bounds__(256) load_and_compute(float* data, int laps) {
  asm volatile("" ::: LAST_VGPR);  // claims every register up to this one, as a larger kernel would

  float* own = data + blockIdx.x * laps * 256 + threadIdx.x;
  float sum = 0;
#pragma nounroll
  for (int lap = 0; lap < laps; lap++) {
    float value = own[lap * 256];
#pragma unroll
    for (int step = 0; step < 24; step++) sum = sum * value + value;
  }
  *own = sum;
}
