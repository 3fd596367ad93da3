// Arithmetic alone: a group keeps its SIMDs busy for as many laps as it is told.
extern "C" __global__ void work(float* x, int laps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = x[i];
  for (int lap = 0; lap < laps; lap++)
#pragma unroll
    for (int step = 0; step < 32; step++) value = value * 0.5f + 1;
  x[i] = value;
}
