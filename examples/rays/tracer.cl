// A ray tracer: one ray from the eye through each pixel, and from what it hits another to the light.

#include "traversal.h"

// `stacks` takes 4 * STACK_DWORDS bytes. `visits` gets the number of nodes that the first ray visited.
kernel __attribute__((reqd_work_group_size(8, 8, 1))) void render(
    global const uint* tree, global const float* normals, write_only image2d_t picture, global uint* visits,
    local uint* stacks) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 screen = (convert_float2(pixel) + 0.5f) / get_global_size(0) - 0.5f;
  float3 origin = (float3)(0, 0, 9), direction = normalize((float3)(screen.x, -screen.y, -1.1f));
  const float3 light = normalize((float3)(-1, 1.5f, 1.2f));

  float3 colour = mix((float3)(0.55f, 0.7f, 0.9f), 0.95f, screen.y + 0.5f), paint;
  for (int is_shadow = 0; is_shadow < 2; is_shadow++) {
    Hit hit = trace(tree, origin, direction, stacks);
    if (is_shadow) {
      colour += hit.triangle == NO_NODE ? paint : 0;
      break;
    }
    visits[pixel.y * get_global_size(0) + pixel.x] = hit.nodes;
    if (hit.triangle == NO_NODE) break;
    float3 normal = vload3(hit.triangle, normals);
    normal *= -sign(dot(normal, direction));
    origin += hit.distance * direction + 0.01f * normal, direction = light;
    colour = (float3)(0.9f, 0.35f, 0.08f) * (0.2f + 0.12f * normal.y);
    paint = (float3)(0.9f, 0.45f, 0.15f) * fmax(dot(normal, light), 0);
  }
  write_imagef(picture, pixel, (float4)(colour, 1));
}
