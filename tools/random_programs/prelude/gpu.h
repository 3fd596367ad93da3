// GCN and later: clang's builtins. WAVE_SIZE and BUFFER_FLAGS come from the command line.

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

enum { AXIS_x, AXIS_y, AXIS_z };
#define LOCAL_ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
#define GROUP_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define GRID_SIZE(axis) __builtin_amdgcn_grid_size_##axis()
#if defined(__GFX6__) || defined(__GFX7__) || defined(__GFX8__)
// These get code object version 4, which has no hidden argument for it.
#define GROUP_COUNT(axis) (GRID_SIZE(axis) / GROUP_SIZE(axis))
#else
#define GROUP_COUNT(axis) ((__constant u32 *)__builtin_amdgcn_implicitarg_ptr())[AXIS_##axis]
#endif

#define BARRIER \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier(); \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

// The compiler knows nothing about the value that comes out.
#define HIDDEN(value) ({ __auto_type hidden = (value); __asm__("" : "+v"(hidden)); hidden; })

#define TRACE(raw, variable) (*trace++ = AS(raw, variable))
#define FMIN __builtin_elementwise_minimumnum
#define FMAX __builtin_elementwise_maximumnum
#define ALIGN_BYTES __builtin_amdgcn_alignbyte
#define PERMUTE_BYTES __builtin_amdgcn_perm

#define INCREMENT(bits, cell, limit) __builtin_amdgcn_atomic_inc##bits(cell, limit, __ATOMIC_RELAXED, "agent")
#define DECREMENT(bits, cell, limit) __builtin_amdgcn_atomic_dec##bits(cell, limit, __ATOMIC_RELAXED, "agent")

#define BUFFER(start, length) __builtin_amdgcn_make_buffer_rsrc(start, 0, length, BUFFER_FLAGS)
#define BUFFER_LOAD(width, start, length, offset) \
    __builtin_amdgcn_raw_buffer_load_b##width(BUFFER(start, length), offset, 0, 0)
#define BUFFER_STORE(width, start, length, offset, ...) \
    __builtin_amdgcn_raw_buffer_store_b##width( \
        (bits##width){__VA_ARGS__}, BUFFER(start, length), offset, 0, 0)

// Operands are hidden where the compiler would assume that the source lane is active.
#define OFFER(taking_part, value)
#define LANE __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))
#define READ_LANE __builtin_amdgcn_readlane
#define READ_FIRST_LANE __builtin_amdgcn_readfirstlane
#define PULL(value, source, reach) __builtin_amdgcn_ds_bpermute(HIDDEN(4 * (source)), HIDDEN(value))
#define PUSH_XOR(value, flipped) __builtin_amdgcn_ds_permute(4 * (LANE ^ flipped), HIDDEN(value))
#define SWIZZLE(value, pattern) __builtin_amdgcn_ds_swizzle(HIDDEN(value), pattern)
#define DPP(old, value, ...) (u32) __builtin_amdgcn_update_dpp(old, HIDDEN(value), __VA_ARGS__)
#define DPP8(value, selectors) __builtin_amdgcn_mov_dpp8(HIDDEN(value), selectors)
#define PERMLANE16(value, low, high) __builtin_amdgcn_permlane16(0, HIDDEN(value), low, high, false, true)
#define PERMLANEX16(value, low, high) __builtin_amdgcn_permlanex16(0, HIDDEN(value), low, high, false, true)
#if WAVE_SIZE == 32
#define BALLOT __builtin_amdgcn_ballot_w32
#define VOTES_BELOW(votes) __builtin_amdgcn_mbcnt_lo(votes, 0)
#else
#define BALLOT __builtin_amdgcn_ballot_w64
#define VOTES_BELOW(votes) \
    ({ u64 all = votes; __builtin_amdgcn_mbcnt_hi(all >> 32, __builtin_amdgcn_mbcnt_lo(all, 0)); })
#endif
