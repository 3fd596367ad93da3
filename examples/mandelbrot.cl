// For each pixel, the number of steps of z -> z^2 + c before z escapes, up to `limit`.
//
// A wave runs until its slowest lane has finished, so along the edge of the set most lanes sit idle.
// Compact groups, such as 8 x 8, waste fewer of them than long rows do.

// Unfused arithmetic gives the same picture on every chip.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global uint* steps, uint width, uint height, float left, float top, float pitch, uint limit) {
  const uint column = get_global_id(0), row = get_global_id(1);
  if (column >= width || row >= height) return;

  const float2 c = (float2)(left + column * pitch, top - row * pitch);
  float2 z = 0;
  uint count = 0;
  for (; count < limit && z.x * z.x + z.y * z.y <= 4; count++)
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

  steps[row * width + column] = count;
}
