constexpr int UNROLL = 32;
constexpr int SLOT_WORDS = 16;

// Follows a chain of pointers. The thread's index keeps the loads out of the scalar unit.
extern "C" __global__ void chase(void** start, int loads, void** end) {
    void** link = start + threadIdx.x;
#pragma unroll 1
    for (int done = 0; done < loads; done += UNROLL) {
#pragma unroll
        for (int step = 0; step < UNROLL; step++) link = (void**)*link;
    }
    if (end) *end = link;
    asm volatile("" : : "v"(link));
}

// One group reads a word of every slot, in the chain's order. Each thread stays on one strand.
extern "C" __global__ void lap(const unsigned long* words, const unsigned* starts, unsigned strands,
                               unsigned length, unsigned hop) {
    unsigned strand = threadIdx.x % strands, first = threadIdx.x / strands, steps = blockDim.x / strands;
    unsigned place = ((unsigned long)first * hop + starts[strand]) % length;
    unsigned group_hop = (unsigned long)steps * hop % length;
    for (unsigned step = first; step < length; step += steps) {
        asm volatile("" : : "v"(words[((unsigned long)place * strands + strand) * SLOT_WORDS]));
        place += group_hop;
        if (place >= length) place -= length;
    }
}
