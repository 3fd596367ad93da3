// Vector loads and stores, and copies made by a whole group.
#pragma once

#define __WL_VLOAD_FROM(space, T, name, Result, n, stride)      \
  __WL_INLINE Result##n name(size_t offset, const space T* p) { \
    __WL_RETURN_ELEMENTS(Result, n, p[offset * stride + i]);    \
  }
#define __WL_VSTORE_TO(space, T, n)                               \
  __WL_INLINE void vstore##n(T##n x, size_t offset, space T* p) { \
    __WL_FOR_ELEMENTS(n) p[offset * n + i] = x[i];                \
  }
#define __WL_VLOAD_OF(T, n) __WL_EACH_SPACE(__WL_VLOAD_FROM, T, vload##n, T, n, n)
#define __WL_VSTORE_OF(T, n) __WL_EACH_WRITABLE_SPACE(__WL_VSTORE_TO, T, n)
#define __WL_VLOAD(n) __WL_EACH_TYPE(__WL_VLOAD_OF, n)
#define __WL_VSTORE(n) __WL_EACH_TYPE(__WL_VSTORE_OF, n)

// In the aligned forms, whose names have an `a`, three elements take the room of four.
#define __WL_STRIDE(a, n) (sizeof(#a) > 1 && n == 3 ? 4 : n)

#define __WL_LOAD_HALF_FROM(space, name) \
  __WL_INLINE float name(size_t offset, const space half* p) { return p[offset]; }
#define __WL_LOAD_HALF(name) __WL_EACH_SPACE(__WL_LOAD_HALF_FROM, name)
#define __WL_LOAD_HALVES(name, a, n) __WL_EACH_SPACE(__WL_VLOAD_FROM, half, name, float, n, __WL_STRIDE(a, n))

#define __WL_TO_HALF(x, rounding) __WL_ROUND_TO_REAL(half, x, __WL_MODE(rounding, __wl_rte))
#define __WL_STORE_HALF_TO(space, T, name, rounding) \
  __WL_INLINE void name(T x, size_t offset, space half* p) { p[offset] = __WL_TO_HALF(x, rounding); }
#define __WL_STORE_HALVES_TO(space, T, name, a, n, rounding)                               \
  __WL_INLINE void name(T##n x, size_t offset, space half* p) {                            \
    __WL_FOR_ELEMENTS(n) p[offset * __WL_STRIDE(a, n) + i] = __WL_TO_HALF(x[i], rounding); \
  }
#define __WL_FROM_TYPE(T, F, ...) __WL_EACH_WRITABLE_SPACE(F, T, __VA_ARGS__)
#define __WL_FROM_FLOAT_AND_DOUBLE(...) \
  __WL_FROM_TYPE(float, __VA_ARGS__) __WL_IF_DOUBLE(__WL_FROM_TYPE, __VA_ARGS__)
#define __WL_STORE_HALF(...) __WL_FROM_FLOAT_AND_DOUBLE(__WL_STORE_HALF_TO, __VA_ARGS__)
#define __WL_STORE_HALVES(...) __WL_FROM_FLOAT_AND_DOUBLE(__WL_STORE_HALVES_TO, __VA_ARGS__)

// Calls F(type) for every scalar and vector type.
#define __WL_AS_VECTOR(n, T, F) F(T##n)
#define __WL_SCALAR_AND_VECTORS(T, F) F(T) __WL_EACH_WIDTH(__WL_AS_VECTOR, T, F)

// The work-items share the copy out between them, so waiting for it is a barrier.
#define __WL_COPY_AND_RETURN(to_index, from_index)                              \
  for (size_t i = get_local_linear_id(); i < count; i += __wl_items_in_group()) \
    to[to_index] = from[from_index];                                            \
  return event
#define __WL_COPY(T)                                                                             \
  __WL_INLINE event_t async_work_group_copy(__local T* to, const __global T* from, size_t count, \
                                            event_t event) {                                     \
    __WL_COPY_AND_RETURN(i, i);                                                                  \
  }                                                                                              \
  __WL_INLINE event_t async_work_group_copy(__global T* to, const __local T* from, size_t count, \
                                            event_t event) {                                     \
    __WL_COPY_AND_RETURN(i, i);                                                                  \
  }
#define __WL_STRIDED_COPY(T)                                                                             \
  __WL_INLINE event_t async_work_group_strided_copy(__local T* to, const __global T* from, size_t count, \
                                                    size_t stride, event_t event) {                      \
    __WL_COPY_AND_RETURN(i, i * stride);                                                                 \
  }                                                                                                      \
  __WL_INLINE event_t async_work_group_strided_copy(__global T* to, const __local T* from, size_t count, \
                                                    size_t stride, event_t event) {                      \
    __WL_COPY_AND_RETURN(i * stride, i);                                                                 \
  }
#define __WL_DEFINE_async_work_group_copy __WL_EACH_TYPE(__WL_SCALAR_AND_VECTORS, __WL_COPY)
#define __WL_DEFINE_async_work_group_strided_copy __WL_EACH_TYPE(__WL_SCALAR_AND_VECTORS, __WL_STRIDED_COPY)

#define __WL_WAIT(space, name) \
  __WL_INLINE void name(int count, space event_t* events) { __wl_group_barrier(); }
#define __WL_DEFINE_wait_group_events \
  __WL_WAIT(__private, wait_group_events) __WL_IF_GENERIC(__WL_WAIT, wait_group_events)
#define __WL_DEFINE_prefetch \
  __WL_INLINE void prefetch(const __global void* p, size_t count) {}
