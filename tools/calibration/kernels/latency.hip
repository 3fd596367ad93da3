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

// One group reads a word of every slot in the chain's order, in which slot k is k * hop mod slots.
extern "C" __global__ void lap(const unsigned long* words, unsigned slots, unsigned hop) {
    unsigned slot = (unsigned long)threadIdx.x * hop % slots;
    unsigned group_hop = (unsigned long)blockDim.x * hop % slots;
    for (unsigned place = threadIdx.x; place < slots; place += blockDim.x) {
        asm volatile("" : : "v"(words[(unsigned long)slot * SLOT_WORDS]));
        slot += group_hop;
        if (slot >= slots) slot -= slots;
    }
}
