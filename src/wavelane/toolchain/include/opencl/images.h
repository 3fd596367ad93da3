// OpenCL's image functions, with those of cl_khr_mipmap_image. Only a source that has images includes this.
#pragma once
#include "../common/images.h"

#define __WL_AT(image) __builtin_astype(image, __WL_DESCRIPTOR)

// Each kind of image: its type, LLVM's name, the length of its coordinates and gradients, and its layer.
#define __WL_EACH_IMAGE(F, ...)                         \
  F(image1d_t, 1d, , , w, __VA_ARGS__)                  \
  F(image1d_array_t, 1darray, 2, , y, __VA_ARGS__)      \
  F(image2d_t, 2d, 2, 2, w, __VA_ARGS__)                \
  F(image2d_array_t, 2darray, 4, 2, z, __VA_ARGS__)     \
  F(image3d_t, 3d, 4, 4, w, __VA_ARGS__)
#define __WL_EACH_DEPTH_IMAGE(F, ...)    \
  F(image2d_depth_t, 2d, 2, 2, w, __VA_ARGS__) F(image2d_array_depth_t, 2darray, 4, 2, z, __VA_ARGS__)
#if __OPENCL_C_VERSION__ >= 200
#define __WL_IF_READ_WRITE(F, ...) F(__read_write, __VA_ARGS__)
#else
#define __WL_IF_READ_WRITE(F, ...)
#endif

#define __WL_FOUR(T, v) (T##4)(v, 0, 0, 0)
#define __WL_FOUR2(T, v) (T##4)(v, 0, 0)
#define __WL_FOUR4(T, v) (v)

// From the chip's four dwords to each result, and back.
#define __WL_FROM_float4(texel) (texel)
#define __WL_FROM_float(texel) (texel).x
#define __WL_FROM_half4(texel) __builtin_convertvector(texel, half4)
#define __WL_FROM_int4(texel) __builtin_astype(texel, int4)
#define __WL_FROM_uint4(texel) __builtin_astype(texel, uint4)
#define __WL_TO_float4(colour) (colour)
#define __WL_TO_float(colour) (float4)(colour)
#define __WL_TO_half4(colour) __builtin_convertvector(colour, float4)
#define __WL_TO_int4(colour) __builtin_astype(colour, float4)
#define __WL_TO_uint4 __WL_TO_int4

#ifdef __GFX12__
#define __WL_ALL_LEVELS 0x1FFE000
#else
#define __WL_ALL_LEVELS 0xFFF000
#endif
// A sampler that the source declares: its address mode, then whether it is normalised, for each filter.
#define __WL_SAMPLER(wrap, unnormalised, linear) \
  wrap * 0111 | unnormalised << 15, __WL_ALL_LEVELS, linear * 5 << 20 | 1 << 26, 0
#define __WL_SAMPLER_PAIR(wrap, linear) __WL_SAMPLER(wrap, 1, linear), __WL_SAMPLER(wrap, 0, linear)
#define __WL_SAMPLERS(linear)                                                                    \
  {__WL_SAMPLER_PAIR(6, linear), __WL_SAMPLER_PAIR(2, linear), __WL_SAMPLER_PAIR(6, linear), \
   __WL_SAMPLER_PAIR(0, linear), __WL_SAMPLER_PAIR(1, linear)}
static __constant unsigned __wl_samplers[2][40] = {__WL_SAMPLERS(0), __WL_SAMPLERS(1)};
__attribute__((always_inline)) __WL_DESCRIPTOR __wl_declared_sampler(int flags) __asm("__translate_sampler_initializer");
__WL_DESCRIPTOR __wl_declared_sampler(int flags) {
  return &__wl_samplers[(flags & CLK_FILTER_LINEAR) != 0][4 * (flags & 15)];
}

// OpenCL mirrors a coordinate and the chip a texel's number, which differ on the edge between two texels.
__WL_INLINE float4 __wl_mirrored(__wl_sampler sampler, float4 at) {
  float4 folded = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_rint(0.5f * at));
  return (sampler.x & 0x81FF) == 0111 ? folded : at;
}
#define __WL_PREPARE(n, layer)                                                 \
  __wl_sampler s = __wl_sampler_at(__WL_AT(sampler));                          \
  float4 given = __WL_FOUR##n(float, place), at = __wl_mirrored(s, given);     \
  at.layer = __builtin_rintf(given.layer)

#define __WL_LOADS(access, Image, dim, n, name, Result)                                             \
  __WL_INLINE Result name(access Image image, int##n place) {                                       \
    return __WL_FROM_##Result(__wl_load_##dim(__WL_AT(image), __WL_FOUR##n(int, place), 0));        \
  }
#define __WL_READS(Image, dim, n, slopes, layer, name, Result)                                             \
  __WL_LOADS(__read_only, Image, dim, n, name, Result)                                                     \
  __WL_IF_READ_WRITE(__WL_LOADS, Image, dim, n, name, Result)                                              \
  __WL_INLINE Result name(__read_only Image image, sampler_t sampler, float##n place, float level) {       \
    __WL_PREPARE(n, layer);                                                                                \
    return __WL_FROM_##Result(__wl_sample_##dim(__WL_AT(image), s, at, level));                            \
  }                                                                                                        \
  __WL_INLINE Result name(__read_only Image image, sampler_t sampler, float##n place) {                    \
    return name(image, sampler, place, 0.0f);                                                              \
  }                                                                                                        \
  __WL_INLINE Result name(__read_only Image image, sampler_t sampler, int##n place) {                      \
    return __WL_FROM_##Result(__wl_sample_##dim(__WL_AT(image), __wl_sampler_at(__WL_AT(sampler)),         \
                                                __builtin_convertvector(__WL_FOUR##n(int, place), float4), 0)); \
  }                                                                                                        \
  __WL_INLINE Result name(__read_only Image image, sampler_t sampler, float##n place, float##slopes dx,    \
                          float##slopes dy) {                                                              \
    __WL_PREPARE(n, layer);                                                                                \
    return __WL_FROM_##Result(                                                                             \
        __wl_slope_##dim(__WL_AT(image), s, at, __WL_FOUR##slopes(float, dx), __WL_FOUR##slopes(float, dy))); \
  }

#define __WL_STORES(access, Image, dim, n, name, Colour)                                             \
  __WL_INLINE void name(access Image image, int##n place, int level, Colour colour) {                \
    __wl_store_##dim(__WL_AT(image), __WL_FOUR##n(int, place), level, __WL_TO_##Colour(colour));     \
  }                                                                                                  \
  __WL_INLINE void name(access Image image, int##n place, Colour colour) { name(image, place, 0, colour); }
#define __WL_WRITES(Image, dim, n, slopes, layer, name, Colour) \
  __WL_STORES(__write_only, Image, dim, n, name, Colour) __WL_IF_READ_WRITE(__WL_STORES, Image, dim, n, name, Colour)

#define __WL_READ(name, Result)                                                            \
  __WL_EACH_IMAGE(__WL_READS, name, Result) __WL_LOADS(__read_only, image1d_buffer_t, buffer, , name, Result) \
  __WL_IF_READ_WRITE(__WL_LOADS, image1d_buffer_t, buffer, , name, Result)
#define __WL_WRITE(name, Colour) \
  __WL_EACH_IMAGE(__WL_WRITES, name, Colour) __WL_WRITES(image1d_buffer_t, buffer, , , , name, Colour)
#define __WL_DEFINE_read_imagef __WL_READ(read_imagef, float4) __WL_EACH_DEPTH_IMAGE(__WL_READS, read_imagef, float)
#define __WL_DEFINE_read_imageh __WL_READ(read_imageh, half4)
#define __WL_DEFINE_read_imagei __WL_READ(read_imagei, int4)
#define __WL_DEFINE_read_imageui __WL_READ(read_imageui, uint4)
#define __WL_DEFINE_write_imagef \
  __WL_WRITE(write_imagef, float4) __WL_EACH_DEPTH_IMAGE(__WL_WRITES, write_imagef, float)
#define __WL_DEFINE_write_imageh __WL_WRITE(write_imageh, half4)
#define __WL_DEFINE_write_imagei __WL_WRITE(write_imagei, int4)
#define __WL_DEFINE_write_imageui __WL_WRITE(write_imageui, uint4)

// The chip's answer is the width, the height, the depth or the layers, and the levels.
float4 __wl_llvm_size(int, int, __wl_image, int, int) __WL_INTRINSIC("image.getresinfo.2darray.v4f32.i32.v8i32");
__WL_INLINE int4 __wl_size_of(__WL_DESCRIPTOR d) { return __builtin_astype(__wl_llvm_size(15, 0, __wl_image_at(d), 0, 0), int4); }

// By the numbers that HSA gives them.
static __constant int __wl_channel_types[] = {
    CLK_SNORM_INT8,       CLK_SNORM_INT16,     CLK_UNORM_INT8,      CLK_UNORM_INT16,
    CLK_UNORM_INT24,      CLK_UNORM_SHORT_555, CLK_UNORM_SHORT_565, CLK_UNORM_INT_101010,
    CLK_SIGNED_INT8,      CLK_SIGNED_INT16,    CLK_SIGNED_INT32,    CLK_UNSIGNED_INT8,
    CLK_UNSIGNED_INT16,   CLK_UNSIGNED_INT32,  CLK_HALF_FLOAT,      CLK_FLOAT};
static __constant int __wl_channel_orders[] = {
    CLK_A,    CLK_R,    CLK_Rx,   CLK_RG,    CLK_RGx,   CLK_RA,    CLK_RGB,       CLK_RGBx,      CLK_RGBA, CLK_BGRA,
    CLK_ARGB, CLK_ABGR, CLK_sRGB, CLK_sRGBx, CLK_sRGBA, CLK_sBGRA, CLK_INTENSITY, CLK_LUMINANCE, CLK_DEPTH};

#define __WL_ANSWER(access, Image, name, Result, value) \
  __WL_INLINE Result name(access Image image) {         \
    __WL_DESCRIPTOR d = __WL_AT(image);                 \
    return value;                                       \
  }
#define __WL_ANSWERS(Image, ...)                                                                \
  __WL_ANSWER(__read_only, Image, __VA_ARGS__) __WL_ANSWER(__write_only, Image, __VA_ARGS__) \
  __WL_IF_READ_WRITE(__WL_ANSWER, Image, __VA_ARGS__)
#define __WL_QUERY_ONE(Image, dim, n, slopes, layer, ...) __WL_ANSWERS(Image, __VA_ARGS__)
#define __WL_QUERY(...) \
  __WL_EACH_IMAGE(__WL_QUERY_ONE, __VA_ARGS__) __WL_EACH_DEPTH_IMAGE(__WL_QUERY_ONE, __VA_ARGS__)
#define __WL_QUERY_ANY(...) __WL_QUERY(__VA_ARGS__) __WL_ANSWERS(image1d_buffer_t, __VA_ARGS__)
#define __WL_DEFINE_get_image_width __WL_QUERY_ANY(get_image_width, int, d[10])
#define __WL_DEFINE_get_image_height __WL_QUERY(get_image_height, int, __wl_size_of(d).y)
#define __WL_DEFINE_get_image_depth __WL_ANSWERS(image3d_t, get_image_depth, int, __wl_size_of(d).z)
#define __WL_DEFINE_get_image_array_size __WL_QUERY(get_image_array_size, size_t, __wl_size_of(d).z)
#define __WL_DEFINE_get_image_num_mip_levels __WL_QUERY(get_image_num_mip_levels, int, __wl_size_of(d).w)
#define __WL_DEFINE_get_image_channel_data_type \
  __WL_QUERY_ANY(get_image_channel_data_type, int, __wl_channel_types[d[8]])
#define __WL_DEFINE_get_image_channel_order \
  __WL_QUERY_ANY(get_image_channel_order, int, __wl_channel_orders[d[9]])
#define __WL_DEFINE_get_image_dim                                                    \
  __WL_ANSWERS(image2d_t, get_image_dim, int2, __wl_size_of(d).xy)                   \
  __WL_ANSWERS(image2d_array_t, get_image_dim, int2, __wl_size_of(d).xy)             \
  __WL_EACH_DEPTH_IMAGE(__WL_QUERY_ONE, get_image_dim, int2, __wl_size_of(d).xy)     \
  __WL_ANSWERS(image3d_t, get_image_dim, int4, (int4)(__wl_size_of(d).xyz, 0))
