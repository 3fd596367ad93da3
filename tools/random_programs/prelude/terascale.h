// TeraScale: OpenCL's own functions.

enum { AXIS_x, AXIS_y, AXIS_z };
#define LOCAL_ID(axis) get_local_id(AXIS_##axis)
#define GROUP_ID(axis) get_group_id(AXIS_##axis)
#define GROUP_SIZE(axis) get_local_size(AXIS_##axis)
#define GRID_SIZE(axis) get_global_size(AXIS_##axis)
#define GROUP_COUNT(axis) get_num_groups(AXIS_##axis)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// There is no inline assembly. The compiler does not know that the grid's offset is zero.
#define OVERLOADED HELPER __attribute__((overloadable))
OVERLOADED u32 hidden(u32 x) { return x ^ get_global_offset(0); }
OVERLOADED f32 hidden(f32 x) { return AS(f32, hidden(AS(u32, x))); }
OVERLOADED f32x2 hidden(f32x2 x) { return (f32x2){hidden(x.x), hidden(x.y)}; }
#define HIDDEN hidden

#define ALIGN_BYTES(high, low, count) __builtin_elementwise_fshr(high, low, 8 * (count))
// LLVM 22 builds minimumnum from an instruction that does not order the zeros.
#define FMIN fmin
#define FMAX fmax
// By dwords, as it cannot select between 64-bit values on the outcome of every comparison.
#define TRACE(raw, variable) \
    (((volatile GLOBAL u32 *)trace)[0] = AS(raw, variable), \
     ((volatile GLOBAL u32 *)trace++)[1] = (u64)AS(raw, variable) >> 32)
