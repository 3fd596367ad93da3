// The host's side: a model of a launch in plain C++, with no libraries but the C maths functions.
// WAVE_SIZE and FLUSHED_WIDTHS (the float widths that are flushed, added up) come from the command line.

#define GLOBAL
#define LOCAL
#define PRIVATE
#define CONSTANT const
#define GENERIC
#define SIZE_IS(x, y, z)
#define FEW_REGISTERS
#define UNROLLED
#define ROLLED

// A kernel is a coroutine. Each call takes one work-item on to its next barrier or cross-lane step.

struct Triple { u32 x, y, z; };

struct Launch {
    const Inputs *inputs;
    const Record *record;
    const Arguments *arguments;
    Outputs *outputs;
    u64 *traces;
    u32 *lines;  // for each entry of the traces, the line that wrote it
    Triple groups, group_size;
};

enum { AT_START = 0, FINISHED = -1 };
static const Launch *launch;
static Triple local_id, group_id;
static u32 current;  // the running work-item's place in its group
static int resume_at[MAX_GROUP_SIZE];

static u32 volume(Triple size) { return size.x * size.y * size.z; }
static Triple position(u32 n, Triple size) { return {n % size.x, n / size.x % size.y, n / size.x / size.y}; }

static void run_group(void kernel(KERNEL_PARAMETERS)) {
    static u64 dynamic_lds[MAX_GROUP_SIZE];
    const u32 size = volume(launch->group_size);
    for (current = 0; current < size; current++) resume_at[current] = AT_START;
    // All work-items stop at the same places, so they also finish in the same round.
    while (resume_at[0] != FINISHED) {
        for (current = 0; current < size; current++) {
            local_id = position(current, launch->group_size);
            kernel(launch->inputs, launch->outputs, launch->traces, dynamic_lds, *launch->record,
                   SCALARS_OF(launch->arguments));
        }
    }
}

static void run_grid(const Launch *given, void kernel(KERNEL_PARAMETERS)) {
    launch = given;
    for (u32 group = 0; group < volume(launch->groups); group++) {
        group_id = position(group, launch->groups);
        run_group(kernel);
    }
}

#define KERNEL(name, attribute) \
    static void name##_step(KERNEL_PARAMETERS); \
    extern "C" void name(const Launch *given) { run_grid(given, name##_step); } \
    static void name##_step(KERNEL_PARAMETERS)
#define BEGIN \
    const int resumed = resume_at[current]; \
    resume_at[current] = FINISHED; \
    switch (resumed) { case AT_START:
#define END }
#define YIELD_AT(label) resume_at[current] = label; return; case label:
#define BARRIER YIELD_AT(__COUNTER__ + 1)
#define VAR(type, name) static type name##_of[MAX_GROUP_SIZE]; type &name = name##_of[current]
#define ARRAY(type, name, length) \
    alignas(16) static type name##_of[MAX_GROUP_SIZE][length]; type (&name)[length] = name##_of[current]
#define LDS(type, name, length) alignas(16) static type name[length]
#define TRACE(raw, variable) (launch->lines[trace - launch->traces] = __LINE__, *trace++ = AS(raw, variable))

#define LOCAL_ID(axis) local_id.axis
#define GROUP_ID(axis) group_id.axis
#define GROUP_SIZE(axis) launch->group_size.axis
#define GROUP_COUNT(axis) launch->groups.axis
#define GRID_SIZE(axis) (GROUP_SIZE(axis) * GROUP_COUNT(axis))

// The compiler calls these for half conversions where the host has no instruction.

extern "C" f32 __extendhfsf2(f16 half) {
    const u32 bits = AS(u16, half), exponent = bits >> 10 & 31, fraction = bits & 1023;
    f32 magnitude = exponent ? __builtin_ldexpf(1024 + fraction, (int)exponent - 25) : fraction * 0x1p-24f;
    if (exponent == 31) magnitude = fraction ? __builtin_nanf("") : __builtin_inff();
    return bits >> 15 ? -magnitude : magnitude;
}

extern "C" f16 __truncdfhf2(f64 value) {
    const f64 magnitude = __builtin_fabs(value);
    u32 bits = value != value ? 0x7e00 : 0x7c00;
    if (magnitude < 0x1p16) {
        const int exponent = magnitude < 0x1p-14 ? -14 : __builtin_ilogb(magnitude);
        bits = (exponent + 14) * 1024 + (u32)__builtin_rint(__builtin_ldexp(magnitude, 10 - exponent));
    }
    return AS(f16, (u16)(bits | AS(u64, value) >> 63 << 15));
}

extern "C" f16 __truncsfhf2(f32 value) { return __truncdfhf2(value); }
extern "C" f64 __extendhfdf2(f16 half) { return __extendhfsf2(half); }

// Floats

#define FLOAT_MODEL(type, raw, width) \
    static bool negative(type x) { return AS(raw, x) >> (width - 1); } \
    static type with_sign(type x, bool sign) { \
        return AS(type, (raw)(AS(raw, x) ^ (raw)(negative(x) != sign) << (width - 1))); \
    } \
    static bool before(type a, type b) { return a < b || (a == b && negative(a)); } \
    static type FLUSHED(type x) { return FLUSHED_WIDTHS & width ? normal_##type(x) : x; } \
    static type NEG(type x) { return with_sign(x, !negative(x)); } \
    static type ABS(type x) { return with_sign(x, false); } \
    static type COPYSIGN(type x, type sign) { return with_sign(x, negative(sign)); } \
    static type FMIN(type a, type b) { return b != b || before(a, b) ? a : b; } \
    static type FMAX(type a, type b) { return b != b || before(b, a) ? a : b; } \
    static type MINIMUM(type a, type b) { return a != a || before(a, b) ? a : b; } \
    static type MAXIMUM(type a, type b) { return a != a || before(b, a) ? a : b; }
FLOAT_MODEL(f16, u16, 16)
FLOAT_MODEL(f32, u32, 32)
FLOAT_MODEL(f64, u64, 64)

// A double holds enough of the sum for the second rounding to be harmless.
static f16 FMA(f16 a, f16 b, f16 c) { return (f64)a * (f64)b + (f64)c; }
static f32 FMA(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
static f64 FMA(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }

#define PAIR_MODEL(type) \
    static type FLUSHED(type a) { return {FLUSHED(a.x), FLUSHED(a.y)}; } \
    static type NEG(type a) { return {NEG(a.x), NEG(a.y)}; } \
    static type ABS(type a) { return {ABS(a.x), ABS(a.y)}; } \
    static type COPYSIGN(type a, type b) { return {COPYSIGN(a.x, b.x), COPYSIGN(a.y, b.y)}; } \
    static type FMIN(type a, type b) { return {FMIN(a.x, b.x), FMIN(a.y, b.y)}; } \
    static type FMAX(type a, type b) { return {FMAX(a.x, b.x), FMAX(a.y, b.y)}; } \
    static type FMA(type a, type b, type c) { return {FMA(a.x, b.x, c.x), FMA(a.y, b.y, c.y)}; }
PAIR_MODEL(f16x2)
PAIR_MODEL(f32x2)

#define HIDDEN(value) (value)
#define PRODUCT FLUSHED
#define MANTISSA(suffix, x) ({ i32 exponent; (decltype(+x))__builtin_frexp(x, &exponent); })
#define EXPONENT(suffix, x) ({ i32 exponent; __builtin_frexp(x, &exponent); exponent; })

// Bytes

static u32 ALIGN_BYTES(u32 high, u32 low, u32 bytes) { return ((u64)high << 32 | low) >> 8 * bytes; }

static u32 PERMUTE_BYTES(u32 high, u32 low, u32 selectors) {
    const u64 bytes = (u64)high << 32 | low;
    u32 result = 0;
    for (u32 place = 0; place < 32; place += 8) {
        const u32 selector = selectors >> place & 0xff;
        u32 byte = selector == 12 ? 0 : 0xff;
        if (selector < 8) byte = bytes >> 8 * selector & 0xff;
        else if (selector < 12) byte = bytes >> (16 * (selector - 8) + 15) & 1 ? 0xff : 0;
        result |= byte << place;
    }
    return result;
}

// Memory

#define INCREMENT(bits, cell, limit) ({ u##bits old = *cell; *cell = old >= limit ? 0 : old + 1; old; })
#define DECREMENT(bits, cell, limit) \
    ({ u##bits old = *cell; *cell = old == 0 || old > limit ? limit : old - 1; old; })

#define BUFFER_LOAD(width, start, length, offset) ({ \
    bits##width loaded = {}; \
    if (offset < length) __builtin_memcpy(&loaded, start + offset, width / 8); \
    loaded; })
#define BUFFER_STORE(width, start, length, offset, ...) ({ \
    bits##width stored = {__VA_ARGS__}; \
    if (offset < length) __builtin_memcpy(start + offset, &stored, width / 8); })
