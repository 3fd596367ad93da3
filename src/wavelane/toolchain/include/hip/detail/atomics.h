// Atomics, for the device (atomicAdd), the block (atomicAdd_block) and the system (atomicAdd_system).
#pragma once

#define __WL_ATOMIC(name, T, operation, scope)                                \
  __WL_INLINE T name(T* address, T value) {                                   \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope); \
  }

#define __WL_NUMBER_ATOMICS(T, suffix, scope)                                                         \
  __WL_ATOMIC(atomicAdd##suffix, T, fetch_add, scope)                                                 \
  __WL_ATOMIC(atomicMin##suffix, T, fetch_min, scope)                                                 \
  __WL_ATOMIC(atomicMax##suffix, T, fetch_max, scope)                                                 \
  __WL_ATOMIC(atomicExch##suffix, T, exchange, scope)                                                 \
  __WL_INLINE T atomicSub##suffix(T* address, T value) { return atomicAdd##suffix(address, -value); } \
  __WL_COMPARE_AND_SWAP(T, suffix, scope)

#define __WL_COMPARE_AND_SWAP(T, suffix, scope)                                                         \
  __WL_INLINE T atomicCAS##suffix(T* address, T expected, T value) {                                    \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, \
                                         scope);                                                        \
    return expected;                                                                                    \
  }

#define __WL_INTEGER_ATOMICS(T, suffix, scope)        \
  __WL_NUMBER_ATOMICS(T, suffix, scope)               \
  __WL_ATOMIC(atomicAnd##suffix, T, fetch_and, scope) \
  __WL_ATOMIC(atomicOr##suffix, T, fetch_or, scope)   \
  __WL_ATOMIC(atomicXor##suffix, T, fetch_xor, scope)

#define __WL_ATOMICS(suffix, scope, scope_name)                                         \
  __WL_INTEGER_ATOMICS(int, suffix, scope)                                              \
  __WL_INTEGER_ATOMICS(unsigned, suffix, scope)                                         \
  __WL_INTEGER_ATOMICS(long, suffix, scope)                                             \
  __WL_INTEGER_ATOMICS(unsigned long, suffix, scope)                                    \
  __WL_INTEGER_ATOMICS(long long, suffix, scope)                                        \
  __WL_INTEGER_ATOMICS(unsigned long long, suffix, scope)                               \
  __WL_NUMBER_ATOMICS(float, suffix, scope)                                             \
  __WL_NUMBER_ATOMICS(double, suffix, scope)                                            \
  __WL_COMPARE_AND_SWAP(unsigned short, suffix, scope)                                  \
  __WL_INLINE unsigned atomicInc##suffix(unsigned* address, unsigned limit) {           \
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, scope_name); \
  }                                                                                     \
  __WL_INLINE unsigned atomicDec##suffix(unsigned* address, unsigned limit) {           \
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, scope_name); \
  }

__WL_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT, "agent")
__WL_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup")
__WL_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM, "")

#define __WL_SAFE_AND_UNSAFE(T, operation)                                                               \
  __WL_INLINE T safeAtomic##operation(T* address, T value) { return atomic##operation(address, value); } \
  __WL_INLINE T unsafeAtomic##operation(T* address, T value) { return atomic##operation(address, value); }
__WL_SAFE_AND_UNSAFE(float, Add)
__WL_SAFE_AND_UNSAFE(float, Min)
__WL_SAFE_AND_UNSAFE(float, Max)
__WL_SAFE_AND_UNSAFE(double, Add)
__WL_SAFE_AND_UNSAFE(double, Min)
__WL_SAFE_AND_UNSAFE(double, Max)

__WL_INLINE void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
