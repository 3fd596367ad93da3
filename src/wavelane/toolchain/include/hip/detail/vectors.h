// float4 and its kin, with element-wise operators and make_* functions.
#pragma once

template <class T, unsigned n> struct __wl_elements;
template <class T> struct __wl_elements<T, 1> {
  T x;
};
template <class T> struct alignas(2 * sizeof(T)) __wl_elements<T, 2> {
  T x, y;
};
template <class T> struct __wl_elements<T, 3> {
  T x, y, z;
};
template <class T> struct alignas(4 * sizeof(T)) __wl_elements<T, 4> {
  T x, y, z, w;
};

template <class T, unsigned n> struct HIP_vector_type : __wl_elements<T, n> {
  using value_type = T;

  HIP_vector_type() = default;

  template <class... Values, class = typename __wl_enable_if<sizeof...(Values) == n, void>::type,
            class = decltype((static_cast<T>(*(Values*)0), ...))>
  __WL_ANYWHERE constexpr HIP_vector_type(Values... values)
      : __wl_elements<T, n>{static_cast<T>(values)...} {}

  template <unsigned size = n, class = typename __wl_enable_if<(size > 1), void>::type>
  __WL_ANYWHERE explicit HIP_vector_type(T value) {
    for (unsigned i = 0; i < n; i++) (*this)[i] = value;
  }

  __WL_ANYWHERE T& operator[](size_t i) { return reinterpret_cast<T*>(this)[i]; }
  __WL_ANYWHERE const T& operator[](size_t i) const { return reinterpret_cast<const T*>(this)[i]; }
};

// The operators are templates, so that a program's own operators take precedence.
#define __WL_VECTOR HIP_vector_type<T, n>
#define __WL_SCALAR typename __WL_VECTOR::value_type
#define __WL_ON_VECTORS template <class T, unsigned n> __WL_ANYWHERE
#define __WL_RETURN_ELEMENTS(element)                   \
  __WL_VECTOR result;                                   \
  for (unsigned i = 0; i < n; i++) result[i] = element; \
  return result

#define __WL_VECTOR_OPERATOR(op)                                                        \
  __WL_ON_VECTORS __WL_VECTOR operator op(const __WL_VECTOR& a, const __WL_VECTOR& b) { \
    __WL_RETURN_ELEMENTS(a[i] op b[i]);                                                 \
  }                                                                                     \
  __WL_ON_VECTORS __WL_VECTOR operator op(const __WL_VECTOR& a, __WL_SCALAR b) {        \
    __WL_RETURN_ELEMENTS(a[i] op b);                                                    \
  }                                                                                     \
  __WL_ON_VECTORS __WL_VECTOR operator op(__WL_SCALAR a, const __WL_VECTOR& b) {        \
    __WL_RETURN_ELEMENTS(a op b[i]);                                                    \
  }                                                                                     \
  __WL_ON_VECTORS __WL_VECTOR& operator op##=(__WL_VECTOR& a, const __WL_VECTOR& b) {   \
    return a = a op b;                                                                  \
  }                                                                                     \
  __WL_ON_VECTORS __WL_VECTOR& operator op##=(__WL_VECTOR& a, __WL_SCALAR b) { return a = a op b; }
__WL_VECTOR_OPERATOR(+)
__WL_VECTOR_OPERATOR(-)
__WL_VECTOR_OPERATOR(*)
__WL_VECTOR_OPERATOR(/)
__WL_VECTOR_OPERATOR(%)
__WL_VECTOR_OPERATOR(&)
__WL_VECTOR_OPERATOR(|)
__WL_VECTOR_OPERATOR(^)
__WL_VECTOR_OPERATOR(<<)
__WL_VECTOR_OPERATOR(>>)

__WL_ON_VECTORS __WL_VECTOR operator-(const __WL_VECTOR& a) { __WL_RETURN_ELEMENTS(-a[i]); }
__WL_ON_VECTORS __WL_VECTOR operator~(const __WL_VECTOR& a) { __WL_RETURN_ELEMENTS(~a[i]); }

__WL_ON_VECTORS bool operator==(const __WL_VECTOR& a, const __WL_VECTOR& b) {
  bool equal = true;
  for (unsigned i = 0; i < n; i++) equal &= a[i] == b[i];
  return equal;
}
__WL_ON_VECTORS bool operator!=(const __WL_VECTOR& a, const __WL_VECTOR& b) { return !(a == b); }

// The make_* functions are templates only so that those never called cost no compile time.
#define __WL_MAKER(T, n) template <class V = HIP_vector_type<T, n>> __WL_ANYWHERE constexpr V
#define __WL_VECTOR_TYPES(name, T)                                      \
  using name##1 = HIP_vector_type<T, 1>;                                \
  using name##2 = HIP_vector_type<T, 2>;                                \
  using name##3 = HIP_vector_type<T, 3>;                                \
  using name##4 = HIP_vector_type<T, 4>;                                \
  __WL_MAKER(T, 1) make_##name##1(T x) { return V(x); }                 \
  __WL_MAKER(T, 2) make_##name##2(T x, T y) { return V(x, y); }         \
  __WL_MAKER(T, 3) make_##name##3(T x, T y, T z) { return V(x, y, z); } \
  __WL_MAKER(T, 4) make_##name##4(T x, T y, T z, T w) { return V(x, y, z, w); }

__WL_VECTOR_TYPES(char, char)
__WL_VECTOR_TYPES(uchar, unsigned char)
__WL_VECTOR_TYPES(short, short)
__WL_VECTOR_TYPES(ushort, unsigned short)
__WL_VECTOR_TYPES(int, int)
__WL_VECTOR_TYPES(uint, unsigned)
__WL_VECTOR_TYPES(long, long)
__WL_VECTOR_TYPES(ulong, unsigned long)
__WL_VECTOR_TYPES(longlong, long long)
__WL_VECTOR_TYPES(ulonglong, unsigned long long)
__WL_VECTOR_TYPES(float, float)
__WL_VECTOR_TYPES(double, double)
