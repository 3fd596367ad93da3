// A 16-bit floating-point type and its pair. Included once for half and once for bfloat16, with:
//   __WL_ONE, __WL_TWO   the names of the two types
//   __WL_STEM            "half" or "bfloat16", as the conversions spell it
//   __WL_NATIVE          the compiler's own type
//   __WL_WORKING         the type that arithmetic is done in

#define __WL_NAME(before, after) __WL_JOIN(__WL_JOIN(before, __WL_STEM), after)

struct __WL_JOIN(__WL_ONE, _raw) {
  unsigned short x;
};

struct __WL_ONE {
  __WL_NATIVE data;

  __WL_ONE() = default;
  template <class T, class = typename __wl_enable_if<__is_arithmetic(T) || __is_enum(T), void>::type>
  __WL_ANYWHERE constexpr __WL_ONE(T value) : data(static_cast<__WL_NATIVE>(value)) {}
  __WL_ANYWHERE __WL_ONE(__WL_JOIN(__WL_ONE, _raw) bits) : data(__builtin_bit_cast(__WL_NATIVE, bits)) {}

  __WL_ANYWHERE constexpr operator float() const { return static_cast<float>(data); }
  __WL_ANYWHERE operator __WL_JOIN(__WL_ONE, _raw)() const {
    return {__builtin_bit_cast(unsigned short, data)};
  }
};

struct alignas(4) __WL_TWO {
  __WL_ONE x, y;

  __WL_TWO() = default;
  __WL_ANYWHERE constexpr __WL_TWO(__WL_ONE x, __WL_ONE y) : x(x), y(y) {}
};

// An operator applies only where both sides have this very type. Mixed arithmetic is done in float.
#define __WL_ON_ONE(Result) \
  template <class T> __WL_ANYWHERE typename __wl_enable_if<__is_same(T, __WL_ONE), Result>::type
#define __WL_WIDE(value) static_cast<__WL_WORKING>((value).data)

#define __WL_SMALL_ARITHMETIC(op, name)                                                           \
  __WL_ON_ONE(T) operator op(T a, T b) { return __WL_WIDE(a) op __WL_WIDE(b); }                   \
  __WL_ANYWHERE __WL_TWO operator op(__WL_TWO a, __WL_TWO b) { return {a.x op b.x, a.y op b.y}; } \
  __WL_ANYWHERE __WL_ONE& operator op##=(__WL_ONE& a, __WL_ONE b) { return a = a op b; }          \
  __WL_ANYWHERE __WL_TWO& operator op##=(__WL_TWO& a, __WL_TWO b) { return a = a op b; }          \
  __WL_ANYWHERE __WL_ONE name(__WL_ONE a, __WL_ONE b) { return a op b; }                          \
  __WL_ANYWHERE __WL_TWO name##2(__WL_TWO a, __WL_TWO b) { return a op b; }
__WL_SMALL_ARITHMETIC(+, __hadd)
__WL_SMALL_ARITHMETIC(-, __hsub)
__WL_SMALL_ARITHMETIC(*, __hmul)
__WL_SMALL_ARITHMETIC(/, __hdiv)

__WL_ON_ONE(T) operator-(T a) { return -a.data; }
__WL_ANYWHERE __WL_TWO operator-(__WL_TWO a) { return {-a.x, -a.y}; }
__WL_ANYWHERE __WL_ONE& operator++(__WL_ONE& a) { return a += 1; }
__WL_ANYWHERE __WL_ONE& operator--(__WL_ONE& a) { return a -= 1; }
__WL_ANYWHERE bool operator==(__WL_TWO a, __WL_TWO b) { return a.x == b.x && a.y == b.y; }
__WL_ANYWHERE bool operator!=(__WL_TWO a, __WL_TWO b) { return !(a == b); }
__WL_INLINE __WL_TWO __h2div(__WL_TWO a, __WL_TWO b) { return a / b; }

// `one` of single values, and `two` of pairs.
#define __WL_SMALL_1(one, two, value)                    \
  __WL_INLINE __WL_ONE one(__WL_ONE a) { return value; } \
  __WL_INLINE __WL_TWO two(__WL_TWO a) { return {one(a.x), one(a.y)}; }
#define __WL_SMALL_2(Result, one, two, value)                      \
  __WL_INLINE Result one(__WL_ONE a, __WL_ONE b) { return value; } \
  __WL_INLINE __WL_TWO two(__WL_TWO a, __WL_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __WL_SMALL_3(one, two, value)                                            \
  __WL_INLINE __WL_ONE one(__WL_ONE a, __WL_ONE b, __WL_ONE c) { return value; } \
  __WL_INLINE __WL_TWO two(__WL_TWO a, __WL_TWO b, __WL_TWO c) {                 \
    return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)};                             \
  }

__WL_SMALL_1(__hneg, __hneg2, -a)
__WL_SMALL_1(__habs, __habs2, __builtin_elementwise_abs(__WL_WIDE(a)))
__WL_SMALL_2(__WL_ONE, __hmin, __hmin2, __builtin_elementwise_min(__WL_WIDE(a), __WL_WIDE(b)))
__WL_SMALL_2(__WL_ONE, __hmax, __hmax2, __builtin_elementwise_max(__WL_WIDE(a), __WL_WIDE(b)))
__WL_SMALL_2(__WL_ONE, __hadd_sat, __hadd2_sat, __saturatef(a + b))
__WL_SMALL_2(__WL_ONE, __hsub_sat, __hsub2_sat, __saturatef(a - b))
__WL_SMALL_2(__WL_ONE, __hmul_sat, __hmul2_sat, __saturatef(a * b))
__WL_SMALL_3(__hfma, __hfma2, __builtin_elementwise_fma(__WL_WIDE(a), __WL_WIDE(b), __WL_WIDE(c)))
__WL_SMALL_3(__hfma_sat, __hfma2_sat, __saturatef(__hfma(a, b, c)))

// __hlt, __hlt2 and __hblt2, and the same with a `u`, which are also true for NaN.
#define __WL_SMALL_TEST(name, test)                        \
  __WL_SMALL_2(bool, __h##name, __h##name##2, test)        \
  __WL_INLINE bool __hb##name##2(__WL_TWO a, __WL_TWO b) { \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);     \
  }
#define __WL_SMALL_COMPARISON(name, op)                                   \
  __WL_SMALL_TEST(name, a == a && b == b && __WL_WIDE(a) op __WL_WIDE(b)) \
  __WL_SMALL_TEST(name##u, a != a || b != b || __WL_WIDE(a) op __WL_WIDE(b))
__WL_SMALL_COMPARISON(eq, ==)
__WL_SMALL_COMPARISON(ne, !=)
__WL_SMALL_COMPARISON(lt, <)
__WL_SMALL_COMPARISON(le, <=)
__WL_SMALL_COMPARISON(gt, >)
__WL_SMALL_COMPARISON(ge, >=)

__WL_INLINE bool __hisnan(__WL_ONE a) { return __builtin_isnan((float)a); }
__WL_INLINE int __hisinf(__WL_ONE a) { return __builtin_isinf_sign((float)a); }
__WL_INLINE __WL_TWO __hisnan2(__WL_TWO a) { return {__hisnan(a.x), __hisnan(a.y)}; }

#define __WL_SMALL_MATH(name) __WL_SMALL_1(h##name, h2##name, name##f(a))
__WL_SMALL_MATH(floor)
__WL_SMALL_MATH(ceil)
__WL_SMALL_MATH(trunc)
__WL_SMALL_MATH(rint)
__WL_SMALL_MATH(sqrt)
__WL_SMALL_MATH(rsqrt)
__WL_SMALL_MATH(sin)
__WL_SMALL_MATH(cos)
__WL_SMALL_MATH(tanh)
__WL_SMALL_MATH(exp)
__WL_SMALL_MATH(exp2)
__WL_SMALL_MATH(exp10)
__WL_SMALL_MATH(log)
__WL_SMALL_MATH(log2)
__WL_SMALL_MATH(log10)
__WL_SMALL_1(hrcp, h2rcp, 1 / (float)a)

// Conversions and the parts of pairs. The comments give the names for half.
__WL_ANYWHERE __WL_ONE __WL_NAME(__float2, )(float x) { return x; }                        // __float2half
__WL_ANYWHERE __WL_ONE __WL_NAME(__double2, )(double x) { return x; }                      // __double2half
__WL_ANYWHERE float __WL_NAME(__, 2float)(__WL_ONE a) { return a; }                        // __half2float
__WL_ANYWHERE __WL_TWO __WL_NAME(make_, 2)(__WL_ONE x, __WL_ONE y) { return {x, y}; }      // make_half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__halves2, 2)(__WL_ONE x, __WL_ONE y) { return {x, y}; }  // __halves2half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__WL_NAME(__, 2), 2)(__WL_ONE a) { return {a, a}; }       // __half2half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__float2, 2_rn)(float x) { return {x, x}; }               // __float2half2_rn
__WL_ANYWHERE __WL_TWO __WL_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }  // __floats2half2_rn
__WL_ANYWHERE __WL_TWO __WL_NAME(__float22, 2_rn)(float2 v) { return {v.x, v.y}; }      // __float22half2_rn
__WL_ANYWHERE float2 __WL_NAME(__, 22float2)(__WL_TWO a) { return {a.x, a.y}; }         // __half22float2
__WL_ANYWHERE __WL_ONE __WL_NAME(__low2, )(__WL_TWO a) { return a.x; }                  // __low2half
__WL_ANYWHERE __WL_ONE __WL_NAME(__high2, )(__WL_TWO a) { return a.y; }                 // __high2half
__WL_ANYWHERE __WL_TWO __WL_NAME(__low2, 2)(__WL_TWO a) { return {a.x, a.x}; }          // __low2half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__high2, 2)(__WL_TWO a) { return {a.y, a.y}; }         // __high2half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__lows2, 2)(__WL_TWO a, __WL_TWO b) { return {a.x, b.x}; }   // __lows2half2
__WL_ANYWHERE __WL_TWO __WL_NAME(__highs2, 2)(__WL_TWO a, __WL_TWO b) { return {a.y, b.y}; }  // __highs2half2
__WL_ANYWHERE __WL_TWO __lowhigh2highlow(__WL_TWO a) { return {a.y, a.x}; }
__WL_ANYWHERE float __low2float(__WL_TWO a) { return a.x; }
__WL_ANYWHERE float __high2float(__WL_TWO a) { return a.y; }

__WL_REINTERPRET(__WL_NAME(__, _as_short), __WL_ONE, short)
__WL_REINTERPRET(__WL_NAME(__, _as_ushort), __WL_ONE, unsigned short)
__WL_REINTERPRET(__WL_NAME(__short_as_, ), short, __WL_ONE)
__WL_REINTERPRET(__WL_NAME(__ushort_as_, ), unsigned short, __WL_ONE)

__WL_EACH_ROUNDING(__WL_NAME(__, 2short), float, short, __wl_to_integer)
__WL_EACH_ROUNDING(__WL_NAME(__, 2ushort), float, unsigned short, __wl_to_integer)
__WL_EACH_ROUNDING(__WL_NAME(__, 2int), float, int, __wl_to_integer)
__WL_EACH_ROUNDING(__WL_NAME(__, 2uint), float, unsigned, __wl_to_integer)
__WL_EACH_ROUNDING(__WL_NAME(__, 2ll), float, long long, __wl_to_integer)
__WL_EACH_ROUNDING(__WL_NAME(__, 2ull), float, unsigned long long, __wl_to_integer)

template <class To, class From> __WL_INLINE To __WL_NAME(__wl_to_, )(From x, __wl_rounding mode) {
  // Rounding a float to odd first makes the second rounding the only one that counts.
  float cut = __wl_to_real<float>(x, __wl_rtz);
  float odd = __uint_as_float(__float_as_uint(cut) | (__wl_excess(cut, x) != 0));
  __WL_NATIVE nearest = static_cast<__WL_NATIVE>(odd);
  return __wl_redirect(nearest, __WL_COMPARE((float)nearest, odd), mode);
}
__WL_EACH_ROUNDING(__WL_NAME(__float2, ), float, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__short2, ), int, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__ushort2, ), unsigned, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__int2, ), int, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__uint2, ), unsigned, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__ll2, ), long, __WL_ONE, __WL_NAME(__wl_to_, ))
__WL_EACH_ROUNDING(__WL_NAME(__ull2, ), unsigned long, __WL_ONE, __WL_NAME(__wl_to_, ))

__WL_INLINE __WL_ONE atomicAdd(__WL_ONE* address, __WL_ONE value) {
  return __hip_atomic_fetch_add(&address->data, value.data, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__WL_INLINE __WL_TWO atomicAdd(__WL_TWO* address, __WL_TWO value) {
  for (unsigned expected = 0;;) {
    __WL_TWO before = __builtin_bit_cast(__WL_TWO, expected);
    unsigned found = atomicCAS((unsigned*)address, expected, __builtin_bit_cast(unsigned, before + value));
    if (found == expected) return before;
    expected = found;
  }
}

__WL_INLINE __WL_ONE unsafeAtomicAdd(__WL_ONE* address, __WL_ONE value) { return atomicAdd(address, value); }
__WL_INLINE __WL_TWO unsafeAtomicAdd(__WL_TWO* address, __WL_TWO value) { return atomicAdd(address, value); }

#undef __WL_ONE
#undef __WL_TWO
#undef __WL_STEM
#undef __WL_NATIVE
#undef __WL_WORKING
