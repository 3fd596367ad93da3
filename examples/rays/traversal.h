// Finds the nearest triangle along a ray, in a tree from gpu.bvh. What the chip lacks is done in software.
// Define WIDE for a tree of width 8, which needs RDNA 4. A group has 64 work-items.

#define NO_NODE 0xFFFFFFFFu
#define STACK_END 0xFFFFFFFEu
#define ROOT 5u
#define STACK_ENTRIES 32
#define STACK_DWORDS (64 * STACK_ENTRIES)

typedef struct {
  float distance;  // infinite for a miss
  uint triangle;
  uint nodes;  // that were visited
} Hit;

// A node pointer counts in 8 bytes, and has the node's type in its low three bits.
static bool is_box(uint node) { return node & 4; }
static global const uint* contents(global const uint* tree, uint node) { return tree + 2 * (node & ~7u); }

// It spans all of memory, sorts boxes by distance, and gives barycentrics.
#define DESCRIPTOR(more) (uint4)(0, 1u << 31 | 6 << 23, ~0u, 8u << 28 | 1 << 24 | 0x3FF | (more))

#if defined(__gfx1030__) || defined(__GFX11__) || defined(__GFX12__)
static uint4 test(global const uint* tree, uint node, float extent, float3 origin, float3 direction) {
  return __builtin_amdgcn_image_bvh_intersect_ray_l((ulong)tree / 8 + node, extent, origin.xyzz, direction.xyzz,
                                                    1 / direction.xyzz, DESCRIPTOR(0));
}
#else
#define ORDER(a, b)                                            \
  if (entries.b < entries.a) {                                 \
    entries.a##b = entries.b##a, children.a##b = children.b##a; \
  }

// The same answers: the children that are hit, the nearest first; or a distance and its divisor.
static uint4 test(global const uint* tree, uint node, float extent, float3 origin, float3 direction) {
  global const float* numbers = (global const float*)contents(tree, node);
  if (!is_box(node)) {
    float3 a = vload3(0, numbers), ab = vload3(1, numbers) - a, ac = vload3(2, numbers) - a;
    float3 p = cross(direction, ac), q = cross(origin - a, ab);
    float3 tuv = (float3)(dot(ac, q), dot(origin - a, p), dot(direction, q)) / dot(ab, p);
    return as_uint4((float4)(all(tuv >= 0) && tuv.y + tuv.z <= 1 ? tuv.x : INFINITY, 1, tuv.yz));
  }
  uint4 children = vload4(0, contents(tree, node));
  float4 entries;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    float3 low = (vload3(2 * i, numbers + 4) - origin) * (1 / direction);
    float3 high = (vload3(2 * i + 1, numbers + 4) - origin) * (1 / direction);
    float3 in = fmin(low, high), out = fmax(low, high);
    float entry = fmax(fmax(in.x, in.y), fmax(in.z, 0)), exit = fmin(fmin(out.x, out.y), fmin(out.z, extent));
    if (entry > exit * 1.000001f) children[i] = NO_NODE;
    entries[i] = children[i] == NO_NODE ? INFINITY : entry;
  }
  ORDER(x, y) ORDER(z, w) ORDER(x, z) ORDER(y, w) ORDER(y, z)
  return children;
}
#endif

// Entries of 32 work-items lie side by side, as the stack instructions want them.
static uint stack_start(local uint* stacks) {
  uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
  return (uint)(size_t)stacks / 4 + item % 32 + item / 32 * 32 * STACK_ENTRIES;
}

#ifdef WIDE
static Hit trace(global const uint* tree, float3 origin, float3 direction, local uint* stacks) {
  Hit hit = {INFINITY, NO_NODE, 0};
  uint stack = stack_start(stacks) << 15;
  for (uint node = ROOT; node != STACK_END; hit.nodes++) {
    float3 unchanged;
    uint __attribute__((ext_vector_type(10))) answer = __builtin_amdgcn_image_bvh8_intersect_ray(
        (ulong)tree / 8, hit.distance, 0xFF, origin, direction, node, DESCRIPTOR(1 << 19 | 1 << 21), &unchanged,
        &unchanged);
    uint8 children = answer.s01234567;
    if (!is_box(node)) {
      if (as_float(answer.s0) < hit.distance) hit.distance = as_float(answer.s0), hit.triangle = answer.s3 >> 1;
      if (as_float(answer.s4) < hit.distance) hit.distance = as_float(answer.s4), hit.triangle = answer.s7 >> 1;
      children = NO_NODE;
    }
    uint2 popped = __builtin_amdgcn_ds_bvh_stack_push8_pop1_rtn(stack, NO_NODE, children, STACK_ENTRIES - 1);
    node = popped.x, stack = popped.y;
    if (node == NO_NODE) __builtin_trap();  // the tree is too deep for the stack
  }
  return hit;
}
#else
// Pushes the children, the furthest first, and pops the next node.
static uint next_node(uint* stack, uint4 children, local uint* stacks) {
#ifdef __GFX11__
  uint2 popped = __builtin_amdgcn_ds_bvh_stack_rtn(*stack, NO_NODE, children, 2 << 12);
  if (popped.x == NO_NODE) __builtin_trap();
  *stack = popped.y;
  return popped.x;
#else
  local uint* entries = (local uint*)(size_t)(4 * stack_start(stacks));
  for (int i = 3; i > 0; i--)
    if (children[i] != NO_NODE) entries[32 * (*stack)++] = children[i];
  if (*stack > STACK_ENTRIES) __builtin_trap();
  return children.x != NO_NODE ? children.x : *stack ? entries[32 * --*stack] : STACK_END;
#endif
}

static Hit trace(global const uint* tree, float3 origin, float3 direction, local uint* stacks) {
  Hit hit = {INFINITY, NO_NODE, 0};
#ifdef __GFX11__
  uint stack = stack_start(stacks) << 18;
#else
  uint stack = 0;
#endif
  for (uint node = ROOT; node != STACK_END; hit.nodes++) {
    uint4 answer = test(tree, node, hit.distance, origin, direction);
    if (!is_box(node)) {
      float distance = as_float(answer.x) / as_float(answer.y);
      if (distance < hit.distance) hit.distance = distance, hit.triangle = contents(tree, node)[12];
      answer = NO_NODE;
    }
    node = next_node(&stack, answer, stacks);
  }
  return hit;
}
#endif
