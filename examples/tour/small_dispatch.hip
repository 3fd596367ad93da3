// 4,096 multiply-adds for each work-item, in eight chains, so that no result is needed at once.
__global__ void multiply_add(float* out, float factor) {
  float values[8];
  for (int i = 0; i < 8; i++) values[i] = threadIdx.x + i;

#pragma unroll 32
  for (int step = 0; step < 512; step++)
    for (float& value : values) value = value * factor + 1;

  float sum = 0;
  for (float value : values) sum += value;
  out[threadIdx.x] = sum;
}
