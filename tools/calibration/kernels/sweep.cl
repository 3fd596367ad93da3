// Warms the caches: reads the first READS arrays and clears the next WRITES.
#define GROUP_SIZE 256
#define STEPS 8

kernel void sweep(global uint4* first, global uint4* second, global uint4* third, uint vectors,
                  global uint4* never) {
    global uint4* arrays[] = {first, second, third};
    uint start = get_group_id(0) / COPIES * GROUP_SIZE * STEPS + get_local_id(0);
    uint4 seen = 0;
#pragma unroll
    for (uint step = 0; step < STEPS; step++) {
        uint index = min(start + step * GROUP_SIZE, vectors - 1);
        for (int array = 0; array < READS; array++) seen |= arrays[array][index];
        for (int array = READS; array < READS + WRITES; array++) arrays[array][index] = 0;
    }
    // A test of the pointer alone would let the compiler move the loads behind it.
    if (seen.x + seen.y + seen.z + seen.w == 0x9e3779b9 && never) *never = seen;
}
