// Each group sums one tile, as the groups of a matrix product each read a strip of an input.
__global__ void sum_tile(const float4* tiles, int tile_size, const int* tile_of_group, float* sums) {
  const float4* tile = tiles + tile_of_group[blockIdx.x] * tile_size;
  float sum = 0;
#pragma unroll 8
  for (int i = threadIdx.x; i < tile_size; i += 1024) sum += tile[i].x + tile[i].y + tile[i].z + tile[i].w;
  sums[blockIdx.x * 1024 + threadIdx.x] = sum;
}
