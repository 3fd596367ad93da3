// Atomics: OpenCL 1's on plain integers, and OpenCL 2's on atomic types.
#pragma once

// The older family, spelt atomic_* or atom_*.
#define __WL_RELAXED __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE
#define __WL_OLD_add(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_add(p, x, __WL_RELAXED); }
#define __WL_OLD_sub(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_sub(p, x, __WL_RELAXED); }
#define __WL_OLD_and(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_and(p, x, __WL_RELAXED); }
#define __WL_OLD_or(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_or(p, x, __WL_RELAXED); }
#define __WL_OLD_xor(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_xor(p, x, __WL_RELAXED); }
#define __WL_OLD_min(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_min(p, x, __WL_RELAXED); }
#define __WL_OLD_max(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_fetch_max(p, x, __WL_RELAXED); }
#define __WL_OLD_xchg(space, T) \
  (volatile space T* p, T x) { return __scoped_atomic_exchange_n(p, x, __WL_RELAXED); }
#define __WL_OLD_inc(space, T) \
  (volatile space T* p) { return __scoped_atomic_fetch_add(p, 1, __WL_RELAXED); }
#define __WL_OLD_dec(space, T) \
  (volatile space T* p) { return __scoped_atomic_fetch_sub(p, 1, __WL_RELAXED); }
#define __WL_OLD_cmpxchg(space, T)                                                              \
  (volatile space T* p, T expected, T x) {                                                      \
    __scoped_atomic_compare_exchange_n(p, &expected, x, false, __ATOMIC_RELAXED, __WL_RELAXED); \
    return expected;                                                                            \
  }

#define __WL_EACH_ATOMIC_INTEGER(F, ...) \
  F(int, __VA_ARGS__) F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define __WL_EACH_ATOMIC_TYPE(F, ...) \
  __WL_EACH_ATOMIC_INTEGER(F, __VA_ARGS__) F(float, __VA_ARGS__) F(double, __VA_ARGS__)
#define __WL_IN_SHARED_SPACES(T, F, ...) __WL_EACH_SHARED_SPACE(F, T, __VA_ARGS__)

#define __WL_OLD_OVERLOAD(space, T, name, operation) __WL_INLINE T name __WL_OLD_##operation(space, T)
#define __WL_OLD_ATOMIC(name, operation) \
  __WL_EACH_ATOMIC_INTEGER(__WL_IN_SHARED_SPACES, __WL_OLD_OVERLOAD, name, operation)

#define __WL_FLOAT_XCHG(space, name)                                                          \
  __WL_INLINE float name(volatile space float* p, float x) {                                  \
    return __builtin_astype(name((volatile space uint*)p, __builtin_astype(x, uint)), float); \
  }
#define __WL_OLD_EXCHANGE(name) __WL_OLD_ATOMIC(name, xchg) __WL_EACH_SHARED_SPACE(__WL_FLOAT_XCHG, name)

// The newer family. A function `name` also comes as name_explicit, with or without a scope.
#define __WL_UNWRAP(...) __VA_ARGS__
#define __WL_ORDERED(Result, name, parameters, call)                                                   \
  __WL_INLINE Result name##_explicit(__WL_UNWRAP parameters, memory_order order, memory_scope scope) { \
    return call;                                                                                       \
  }                                                                                                    \
  __WL_INLINE Result name##_explicit(__WL_UNWRAP parameters, memory_order order) {                     \
    const memory_scope scope = memory_scope_device;                                                    \
    return call;                                                                                       \
  }                                                                                                    \
  __WL_INLINE Result name parameters {                                                                 \
    const memory_order order = memory_order_seq_cst;                                                   \
    const memory_scope scope = memory_scope_device;                                                    \
    return call;                                                                                       \
  }

#define __WL_UPDATE(space, T, name) \
  __WL_ORDERED(T, name, (volatile space atomic_##T* p, T x), __opencl_##name(p, x, order, scope))
#define __WL_LOAD(space, T, name) \
  __WL_ORDERED(T, name, (volatile space atomic_##T* p), __opencl_##name(p, order, scope))
#define __WL_STORE(space, T, name) \
  __WL_ORDERED(void, name, (volatile space atomic_##T* p, T x), __opencl_##name(p, x, order, scope))
#define __WL_INIT(space, T, name) \
  __WL_INLINE void name(volatile space atomic_##T* p, T x) { __opencl_##name(p, x); }

#define __WL_COMPARE_EXCHANGE_FROM(home, space, T, name)                                             \
  __WL_INLINE bool name##_explicit(volatile space atomic_##T* p, home T* expected, T x,              \
                                   memory_order success, memory_order failure, memory_scope scope) { \
    T found = *expected;                                                                             \
    bool exchanged = __opencl_##name(p, &found, x, success, failure, scope);                         \
    if (!exchanged) *expected = found;                                                               \
    return exchanged;                                                                                \
  }                                                                                                  \
  __WL_INLINE bool name##_explicit(volatile space atomic_##T* p, home T* expected, T x,              \
                                   memory_order success, memory_order failure) {                     \
    return name##_explicit(p, expected, x, success, failure, memory_scope_device);                   \
  }                                                                                                  \
  __WL_INLINE bool name(volatile space atomic_##T* p, home T* expected, T x) {                       \
    return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst);              \
  }
#define __WL_COMPARE_EXCHANGE(space, T, name)           \
  __WL_COMPARE_EXCHANGE_FROM(__private, space, T, name) \
  __WL_COMPARE_EXCHANGE_FROM(__WL_ELSEWHERE, space, T, name)
#ifndef __opencl_c_named_address_space_builtins
#define __WL_ELSEWHERE __generic
#else
#define __WL_ELSEWHERE __global
#endif

#define __WL_ATOMIC(name, F) __WL_EACH_ATOMIC_TYPE(__WL_IN_SHARED_SPACES, F, name)
#define __WL_BITWISE_ATOMIC(name) __WL_EACH_ATOMIC_INTEGER(__WL_IN_SHARED_SPACES, __WL_UPDATE, name)

#define __WL_TEST_AND_SET(space, name) \
  __WL_ORDERED(bool, name, (volatile space atomic_flag* p), __opencl_atomic_exchange(p, 1, order, scope))
#define __WL_CLEAR(space, name) \
  __WL_ORDERED(void, name, (volatile space atomic_flag* p), __opencl_atomic_store(p, 0, order, scope))
