// Shared by both sides. This is OpenCL C and C++ at once.

#pragma STDC FP_CONTRACT OFF

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long u64;
typedef float f32;
#ifdef __R600__  // where these two only take up room
typedef half f16;
typedef long f64;
#else
typedef _Float16 f16;
typedef double f64;
#endif
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x3 __attribute__((ext_vector_type(3)));
typedef u32 u32x4 __attribute__((ext_vector_type(4)));
typedef u16 unaligned_u16 __attribute__((aligned(1)));
typedef u32 unaligned_u32 __attribute__((aligned(1)));
typedef u64 unaligned_u64 __attribute__((aligned(1)));

// Without debug information, a helper's instructions belong to the line that uses it.
#define HELPER static inline __attribute__((always_inline, nodebug))
#define FUNCTION static __attribute__((noinline))
#define CONTEXT const GLOBAL Inputs *in, u32 item, GLOBAL u64 *trace
#define KERNEL_PARAMETERS \
    const GLOBAL Inputs *__restrict in, GLOBAL Outputs *__restrict out, GLOBAL u64 *__restrict traces, \
    LOCAL u64 *dynamic_lds, Record record, SCALAR_PARAMETERS

#define AS(type, value) __builtin_bit_cast(type, value)
// The comma makes clang take the alignment from the type, and not from the byte array.
#define AT(type, address) (*(type *)((void)0, address))
#define INT24(value) ((i32)((u32)(value) << 8) >> 8)
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define OVERFLOWS(name, type, a, b) ({ type unused; __builtin_##name##_overflow(a, b, &unused); })

#define EXCHANGE(cell, value) __scoped_atomic_exchange_n(cell, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define TRY_SWAP(cell, seen, value) \
    __scoped_atomic_compare_exchange_n( \
        cell, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define COMPARE_AND_SWAP(type, cell, expected, value) \
    ({ type seen = expected; TRY_SWAP(cell, seen, value); seen; })
#define ADD_BY_SWAPPING(type, cell, value) for (type seen = 0; !TRY_SWAP(cell, seen, seen + value);)

// canonical_ turns every NaN into one marker, which is a number because compilers fold a choice
// between NaNs. normal_ turns a denormal into a zero of its sign. quiet_ quiets a signalling NaN.
#define FLOAT_HELPERS(type, raw, sign, exponent, marker) \
    HELPER type canonical_##type(type x) { return AS(type, (raw)(x != x ? marker : AS(raw, x))); } \
    HELPER type quiet_##type(type x) { return AS(type, (raw)(AS(raw, x) | (x != x ? exponent >> 1 : 0))); } \
    HELPER type normal_##type(type x) { \
        raw bits = AS(raw, x); \
        return AS(type, (raw)(bits & exponent ? bits : bits & sign)); \
    }
FLOAT_HELPERS(f16, u16, 0x8000, 0x7c00, 0x4bad)
FLOAT_HELPERS(f32, u32, 0x80000000, 0x7f800000, 0x4badf00d)
FLOAT_HELPERS(f64, u64, 0x8000000000000000, 0x7ff0000000000000, 0x40badf00d0000000)
#define FOR_PAIRS(name, type) \
    HELPER type##x2 name##_##type##x2(type##x2 x) { \
        return (type##x2){name##_##type(x.x), name##_##type(x.y)}; \
    }
FOR_PAIRS(canonical, f16)
FOR_PAIRS(canonical, f32)
FOR_PAIRS(normal, f16)
FOR_PAIRS(normal, f32)

// What a buffer access of each width moves, and one word that depends on all of it.
typedef u8 bits8;
typedef u16 bits16;
typedef u32 bits32;
typedef u32x2 bits64;
typedef u32x3 bits96;
typedef u32x4 bits128;
HELPER u32 digest8(bits8 x) { return (i8)x; }
HELPER u32 digest16(bits16 x) { return x; }
HELPER u32 digest32(bits32 x) { return x; }
HELPER u32 digest64(bits64 x) { return x.x + 3 * x.y; }
HELPER u32 digest96(bits96 x) { return x.x + 3 * x.y + 5 * x.z; }
HELPER u32 digest128(bits128 x) { return x.x + 3 * x.y + 5 * x.z + 7 * x.w; }
