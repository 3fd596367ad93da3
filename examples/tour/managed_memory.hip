// Each work-item reads 16 bytes.
extern "C" __global__ void find_negative(const float4* x, int* found) {
  float4 value = x[blockIdx.x * blockDim.x + threadIdx.x];
  if (value.x + value.y + value.z + value.w < 0) *found = 1;
}
