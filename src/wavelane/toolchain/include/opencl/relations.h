// Comparisons, selections and shuffles. True is 1 for a scalar and -1 in a vector.
#pragma once

#define __WL_VECTOR_TEST_1(n, T, name)                      \
  __WL_INLINE __WL_VECTOR(__WL_SIGNED(T), n) name(T##n x) { \
    __WL_RETURN_ELEMENTS(__WL_SIGNED(T), n, -name(x[i]));   \
  }
#define __WL_VECTOR_TEST_2(n, T, name)                              \
  __WL_INLINE __WL_VECTOR(__WL_SIGNED(T), n) name(T##n x, T##n y) { \
    __WL_RETURN_ELEMENTS(__WL_SIGNED(T), n, -name(x[i], y[i]));     \
  }
#define __WL_TEST_1(T, name, test)                  \
  __WL_INLINE int name(T x) { return (test) != 0; } \
  __WL_EACH_WIDTH(__WL_VECTOR_TEST_1, T, name)
#define __WL_TEST_2(T, name, test)                       \
  __WL_INLINE int name(T x, T y) { return (test) != 0; } \
  __WL_EACH_WIDTH(__WL_VECTOR_TEST_2, T, name)

#define __WL_CLASSIFICATION(name) __WL_EACH_REAL(__WL_TEST_1, name, __builtin_##name(x))
#define __WL_COMPARISON(name) __WL_EACH_REAL(__WL_TEST_2, name, __builtin_##name(x, y))
#define __WL_DEFINE_isequal __WL_EACH_REAL(__WL_TEST_2, isequal, x == y)
#define __WL_DEFINE_isnotequal __WL_EACH_REAL(__WL_TEST_2, isnotequal, x != y)
#define __WL_DEFINE_isordered __WL_EACH_REAL(__WL_TEST_2, isordered, !__builtin_isunordered(x, y))

#define __WL_SIGNS_OF_VECTOR(n, T, name, reduce) \
  __WL_INLINE int name(T##n x) { return reduce(x) < 0; }
#define __WL_SIGNS_OF(T, name, reduce)        \
  __WL_INLINE int name(T x) { return x < 0; } \
  __WL_EACH_WIDTH(__WL_SIGNS_OF_VECTOR, T, name, reduce)
#define __WL_SIGNS(...)             \
  __WL_SIGNS_OF(char, __VA_ARGS__)  \
  __WL_SIGNS_OF(short, __VA_ARGS__) \
  __WL_SIGNS_OF(int, __VA_ARGS__)   \
  __WL_SIGNS_OF(long, __VA_ARGS__)
#define __WL_DEFINE_any __WL_SIGNS(any, __builtin_reduce_or)
#define __WL_DEFINE_all __WL_SIGNS(all, __builtin_reduce_and)

#define __WL_RAW(T, x) __builtin_astype(x, __WL_UNSIGNED(T))
#define __WL_BITSELECT(T, name) \
  __WL_TERNARY(                 \
      T, name,                  \
      __builtin_astype(         \
          (__WL_UNSIGNED(T))(__WL_RAW(T, x) & ~__WL_RAW(T, z) | __WL_RAW(T, y) & __WL_RAW(T, z)), T))
#define __WL_DEFINE_bitselect __WL_EACH_TYPE(__WL_BITSELECT, bitselect)

#define __WL_SELECT_VECTOR(n, T, Mask)                                     \
  __WL_INLINE T##n select(T##n x, T##n y, __WL_VECTOR(Mask, n) mask) {     \
    __WL_RETURN_ELEMENTS(T, n, (__WL_SIGNED(T))mask[i] < 0 ? y[i] : x[i]); \
  }
#define __WL_SELECT_BY(Mask, T)                                      \
  __WL_INLINE T select(T x, T y, Mask mask) { return mask ? y : x; } \
  __WL_EACH_WIDTH(__WL_SELECT_VECTOR, T, Mask)
#define __WL_SELECT(T, unused) __WL_SELECT_BY(__WL_SIGNED(T), T) __WL_SELECT_BY(__WL_UNSIGNED(T), T)
#define __WL_DEFINE_select __WL_EACH_TYPE(__WL_SELECT, )

// Calls F(type, elements given, elements returned) for every pair of sizes.
#define __WL_EACH_SHUFFLE_FROM(m, T, F) F(T, m, 2) F(T, m, 4) F(T, m, 8) F(T, m, 16)
#define __WL_EACH_SHUFFLE(T, F)   \
  __WL_EACH_SHUFFLE_FROM(2, T, F) \
  __WL_EACH_SHUFFLE_FROM(4, T, F) \
  __WL_EACH_SHUFFLE_FROM(8, T, F) \
  __WL_EACH_SHUFFLE_FROM(16, T, F)
#define __WL_SHUFFLE_ONE(T, m, n)                                           \
  __WL_INLINE T##n shuffle(T##m x, __WL_VECTOR(__WL_UNSIGNED(T), n) mask) { \
    __WL_RETURN_ELEMENTS(T, n, x[mask[i] % m]);                             \
  }
#define __WL_SHUFFLE_TWO(T, m, n)                                                    \
  __WL_INLINE T##n shuffle2(T##m x, T##m y, __WL_VECTOR(__WL_UNSIGNED(T), n) mask) { \
    __WL_RETURN_ELEMENTS(T, n, mask[i] & m ? y[mask[i] % m] : x[mask[i] % m]);       \
  }
#define __WL_DEFINE_shuffle __WL_EACH_TYPE(__WL_EACH_SHUFFLE, __WL_SHUFFLE_ONE)
#define __WL_DEFINE_shuffle2 __WL_EACH_TYPE(__WL_EACH_SHUFFLE, __WL_SHUFFLE_TWO)
