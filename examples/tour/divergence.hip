// Shades the pixels that a shape covers. With groups of 8 x 8, a wave64 is a tile of 8 x 8 pixels and a
// wave32 one of 8 x 4.
__global__ void shade(const bool* covered, int* image, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (covered[y * width + x]) image[y * width + x] = x ^ y;
}
