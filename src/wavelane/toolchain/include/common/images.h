// The image instructions, for OpenCL's images and HIP's textures. An image is the address of its
// descriptor, which ROCm's runtime follows with a few dwords for queries.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define __WL_DESCRIPTOR const __constant unsigned*
#define __WL_INTRINSIC(name) __asm("llvm.amdgcn." name)
#else
#define __WL_DESCRIPTOR const __attribute__((address_space(4))) unsigned*
#define __WL_INTRINSIC(name) __asm("llvm.amdgcn." name) __attribute__((device))
#endif

typedef float __wl_texel __attribute__((ext_vector_type(4)));
typedef int __wl_place __attribute__((ext_vector_type(4)));
typedef unsigned __wl_image __attribute__((ext_vector_type(8)));
typedef unsigned __wl_sampler __attribute__((ext_vector_type(4)));

__WL_INLINE __wl_sampler __wl_four_dwords(__WL_DESCRIPTOR d) {
  __wl_sampler dwords = {d[0], d[1], d[2], d[3]};
  return dwords;
}
__WL_INLINE __wl_image __wl_image_at(__WL_DESCRIPTOR d) {
  return __builtin_shufflevector(__wl_four_dwords(d), __wl_four_dwords(d + 4), 0, 1, 2, 3, 4, 5, 6, 7);
}
// The nearest texel is the one that holds the coordinate, without rounding that first.
__WL_INLINE __wl_sampler __wl_sampler_at(__WL_DESCRIPTOR d) {
  __wl_sampler sampler = __wl_four_dwords(d);
  sampler.x |= 1 << 27;
  return sampler;
}

#define __WL_LIST_1(T) T
#define __WL_LIST_2(T) T, T
#define __WL_LIST_3(T) T, T, T
#define __WL_PARTS_1(v) v.x
#define __WL_PARTS_2(v) v.x, v.y
#define __WL_PARTS_3(v) v.x, v.y, v.z
#define __WL_SAMPLED __wl_image, __wl_sampler, bool, int, int

// `n` is the number of coordinates, and `slopes` that of those that are filtered.
#define __WL_TEXEL_ACCESS(dim, n)                                                                         \
  __wl_texel __wl_llvm_load_##dim(int, __WL_LIST_##n(int), int, __wl_image, int, int)                     \
      __WL_INTRINSIC("image.load.mip." #dim ".v4f32.i32.v8i32");                                          \
  void __wl_llvm_store_##dim(__wl_texel, int, __WL_LIST_##n(int), int, __wl_image, int, int)              \
      __WL_INTRINSIC("image.store.mip." #dim ".v4f32.i32.v8i32");                                         \
  __WL_INLINE __wl_texel __wl_load_##dim(__WL_DESCRIPTOR d, __wl_place at, int level) {                   \
    return __wl_llvm_load_##dim(15, __WL_PARTS_##n(at), level, __wl_image_at(d), 0, 0);                   \
  }                                                                                                       \
  __WL_INLINE void __wl_store_##dim(__WL_DESCRIPTOR d, __wl_place at, int level, __wl_texel texel) {      \
    __wl_llvm_store_##dim(texel, 15, __WL_PARTS_##n(at), level, __wl_image_at(d), 0, 0);                  \
  }

#ifdef __gfx90a__  // it has no explicit level, so the sampler's limits stand for one
#define __WL_SAMPLE_LEVEL(dim, n)                                                                         \
  __wl_texel __wl_llvm_sample_##dim(int, __WL_LIST_##n(float), __WL_SAMPLED)                              \
      __WL_INTRINSIC("image.sample." #dim ".v4f32.f32.v8i32.v4i32");                                      \
  __WL_INLINE __wl_texel __wl_sample_##dim(__WL_DESCRIPTOR d, __wl_sampler s, __wl_texel at, float level) { \
    s.y = (unsigned)__builtin_fminf(__builtin_fmaxf(level * 256, 0), 4095) * 0x1001;                      \
    return __wl_llvm_sample_##dim(15, __WL_PARTS_##n(at), __wl_image_at(d), s, false, 0, 0);              \
  }
#else
#define __WL_SAMPLE_LEVEL(dim, n)                                                                         \
  __wl_texel __wl_llvm_sample_##dim(int, __WL_LIST_##n(float), float, __WL_SAMPLED)                       \
      __WL_INTRINSIC("image.sample.l." #dim ".v4f32.f32.v8i32.v4i32");                                    \
  __WL_INLINE __wl_texel __wl_sample_##dim(__WL_DESCRIPTOR d, __wl_sampler s, __wl_texel at, float level) { \
    return __wl_llvm_sample_##dim(15, __WL_PARTS_##n(at), level, __wl_image_at(d), s, false, 0, 0);       \
  }
#endif

#define __WL_IMAGE_FUNCTIONS(dim, n, slopes)                                                              \
  __WL_TEXEL_ACCESS(dim, n)                                                                               \
  __WL_SAMPLE_LEVEL(dim, n)                                                                               \
  __wl_texel __wl_llvm_slope_##dim(int, __WL_LIST_##slopes(float), __WL_LIST_##slopes(float),             \
                                   __WL_LIST_##n(float), __WL_SAMPLED)                                    \
      __WL_INTRINSIC("image.sample.d." #dim ".v4f32.f32.f32.v8i32.v4i32");                                \
  __WL_INLINE __wl_texel __wl_slope_##dim(__WL_DESCRIPTOR d, __wl_sampler s, __wl_texel at, __wl_texel dx, \
                                          __wl_texel dy) {                                                \
    return __wl_llvm_slope_##dim(15, __WL_PARTS_##slopes(dx), __WL_PARTS_##slopes(dy), __WL_PARTS_##n(at), \
                                 __wl_image_at(d), s, false, 0, 0);                                       \
  }

__WL_IMAGE_FUNCTIONS(1d, 1, 1)
__WL_IMAGE_FUNCTIONS(1darray, 2, 1)
__WL_IMAGE_FUNCTIONS(2d, 2, 2)
__WL_IMAGE_FUNCTIONS(2darray, 3, 2)
__WL_IMAGE_FUNCTIONS(3d, 3, 3)
__WL_IMAGE_FUNCTIONS(cube, 3, 2)

// An image in a buffer has a typed buffer's descriptor.
__wl_texel __wl_llvm_load_buffer(__wl_sampler, int, int, int, int)
    __WL_INTRINSIC("struct.buffer.load.format.v4f32");
void __wl_llvm_store_buffer(__wl_texel, __wl_sampler, int, int, int, int)
    __WL_INTRINSIC("struct.buffer.store.format.v4f32");
__WL_INLINE __wl_texel __wl_load_buffer(__WL_DESCRIPTOR d, __wl_place at, int level) {
  return __wl_llvm_load_buffer(__wl_four_dwords(d), at.x, 0, 0, 0);
}
__WL_INLINE void __wl_store_buffer(__WL_DESCRIPTOR d, __wl_place at, int level, __wl_texel texel) {
  __wl_llvm_store_buffer(texel, __wl_four_dwords(d), at.x, 0, 0, 0);
}
