// What all GPUs have in common.

#define GLOBAL __global
#define LOCAL __local
#define PRIVATE __private
#define CONSTANT __constant
#define GENERIC

#define KERNEL(name, attribute) __kernel attribute void name(KERNEL_PARAMETERS)
#define SIZE_IS(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#define FEW_REGISTERS __attribute__((amdgpu_num_vgpr(24), amdgpu_num_sgpr(48)))
#define BEGIN
#define END
#define VAR(type, name) type name
#define ARRAY(type, name, length) type name[length] __attribute__((aligned(16)))
#define LDS(type, name, length) __local ARRAY(type, name, length)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("nounroll")

#define FLUSHED HIDDEN
#define PRODUCT(value) (value)
#define NEG(x) (-(x))
#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define FMA __builtin_elementwise_fma
#define MINIMUM __builtin_elementwise_minimum
#define MAXIMUM __builtin_elementwise_maximum
#define MANTISSA(suffix, x) ({ i32 exponent; __builtin_frexp##suffix(x, &exponent); })
#define EXPONENT(suffix, x) ({ i32 exponent; __builtin_frexp##suffix(x, &exponent); exponent; })
