// Texture and surface objects, and enough of their host side to be parsed.
#pragma once
#include "../../common/images.h"

typedef struct __hip_texture* hipTextureObject_t;
typedef struct __hip_surface* hipSurfaceObject_t;
typedef struct hipArray* hipArray_t;
typedef struct hipMipmappedArray* hipMipmappedArray_t;
enum hipSurfaceBoundaryMode { hipBoundaryModeZero, hipBoundaryModeTrap, hipBoundaryModeClamp };

#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx1250__)
#define __WL_ON_TEXELS \
  template <class T> __WL_INLINE __attribute__((unavailable("this chip has no image instructions")))
#else
#define __WL_ON_TEXELS template <class T> __WL_INLINE
#endif

// A texel's components are floats, or integers in the same bits.
template <class T> struct __wl_components {
  static constexpr bool is_real = T(0.5) != T(0);
  __WL_INLINE T from(__wl_texel texel, int i = 0) {
    return is_real ? T(texel[i]) : T(__builtin_bit_cast(__wl_place, texel)[i]);
  }
  __WL_INLINE __wl_texel to(T value) { return is_real ? float(value) : __builtin_bit_cast(float, int(value)); }
};
template <class T, unsigned n> struct __wl_components<HIP_vector_type<T, n>> {
  __WL_INLINE HIP_vector_type<T, n> from(__wl_texel texel) {
    __WL_RETURN_ELEMENTS(__wl_components<T>::from(texel, i));
  }
  __WL_INLINE __wl_texel to(HIP_vector_type<T, n> value) {
    __wl_texel texel = 0;
    for (unsigned i = 0; i < n; i++) texel[i] = __wl_components<T>::to(value[i]).x;
    return texel;
  }
};

__WL_INLINE __wl_texel __wl_four(float x, float y = 0, float z = 0) { return {x, y, z, 0}; }
__WL_INLINE __wl_texel __wl_four(float2 v) { return __wl_four(v.x, v.y); }
__WL_INLINE __wl_texel __wl_four(float4 v) { return __wl_four(v.x, v.y, v.z); }
__WL_INLINE __wl_texel __wl_on_cube(float x, float y, float z, int cube) {
  float scale = 1 / __builtin_fabsf(__builtin_amdgcn_cubema(x, y, z));
  return __wl_four(__builtin_amdgcn_cubesc(x, y, z) * scale + 1.5f, __builtin_amdgcn_cubetc(x, y, z) * scale + 1.5f,
                   __builtin_amdgcn_cubeid(x, y, z) + 8 * cube);
}

#define __WL_AT(object) ((__WL_DESCRIPTOR)object)
#define __WL_IMAGE_AND_SAMPLER __WL_AT(object), __wl_sampler_at(__WL_AT(object) + 12)
// Each gives its result, or stores it through a first argument.
#define __WL_FETCH(name, texel, ...)                                                                     \
  __WL_ON_TEXELS T name(hipTextureObject_t object, __VA_ARGS__) { return __wl_components<T>::from(texel); } \
  __WL_ON_TEXELS void name(T* out, hipTextureObject_t object, __VA_ARGS__) {                              \
    *out = __wl_components<T>::from(texel);                                                               \
  }
#define __WL_LEVELS(name, dim, at, ...)                                          \
  __WL_FETCH(name, __wl_sample_##dim(__WL_IMAGE_AND_SAMPLER, at, 0), __VA_ARGS__) \
  __WL_FETCH(name##Lod, __wl_sample_##dim(__WL_IMAGE_AND_SAMPLER, at, level), __VA_ARGS__, float level)
#define __WL_TEXTURE(name, dim, Slope, at, ...)                                                        \
  __WL_LEVELS(name, dim, at, __VA_ARGS__)                                                              \
  __WL_FETCH(name##Grad, __wl_slope_##dim(__WL_IMAGE_AND_SAMPLER, at, __wl_four(dx), __wl_four(dy)), \
             __VA_ARGS__, Slope dx, Slope dy)

__WL_FETCH(tex1Dfetch, __wl_load_buffer(__WL_AT(object), x, 0), int x)
__WL_TEXTURE(tex1D, 1d, float, __wl_four(x), float x)
__WL_TEXTURE(tex1DLayered, 1darray, float, __wl_four(x, layer), float x, int layer)
__WL_TEXTURE(tex2D, 2d, float2, __wl_four(x, y), float x, float y)
__WL_TEXTURE(tex2DLayered, 2darray, float2, __wl_four(x, y, layer), float x, float y, int layer)
__WL_TEXTURE(tex3D, 3d, float4, __wl_four(x, y, z), float x, float y, float z)
__WL_LEVELS(texCubemap, cube, __wl_on_cube(x, y, z, 0), float x, float y, float z)
__WL_LEVELS(texCubemapLayered, cube, __wl_on_cube(x, y, z, layer), float x, float y, float z, int layer)

__wl_texel __wl_llvm_gather(int, float, float, __WL_SAMPLED)
    __WL_INTRINSIC("image.gather4.lz.2d.v4f32.f32.v8i32.v4i32");
#define __WL_GATHER(mask) \
  __wl_llvm_gather(mask, x, y, __wl_image_at(__WL_AT(object)), __wl_sampler_at(__WL_AT(object) + 12), false, 0, 0)
__WL_FETCH(tex2Dgather, c == 0 ? __WL_GATHER(1) : c == 1 ? __WL_GATHER(2) : c == 2 ? __WL_GATHER(4) : __WL_GATHER(8),
           float x, float y, int c = 0)

// A surface's x counts bytes.
#define __WL_TEXEL_AT(...) __wl_place{x / int(sizeof(T)), __VA_ARGS__}
#define __WL_SURFACE(name, dim, rest, ...)                                                               \
  __WL_ON_TEXELS void name##read(T* out, hipSurfaceObject_t object, __VA_ARGS__) {                       \
    *out = __wl_components<T>::from(__wl_load_##dim(__WL_AT(object), __WL_TEXEL_AT rest, 0)); \
  }                                                                                                      \
  __WL_ON_TEXELS void name##write(T value, hipSurfaceObject_t object, __VA_ARGS__) {                     \
    __wl_store_##dim(__WL_AT(object), __WL_TEXEL_AT rest, 0, __wl_components<T>::to(value)); \
  }
__WL_SURFACE(surf1D, 1d, (0, 0, 0), int x)
__WL_SURFACE(surf1DLayered, 1darray, (layer, 0, 0), int x, int layer)
__WL_SURFACE(surf2D, 2d, (y, 0, 0), int x, int y)
__WL_SURFACE(surf2DLayered, 2darray, (y, layer, 0), int x, int y, int layer)
__WL_SURFACE(surf3D, 3d, (y, z, 0), int x, int y, int z)
__WL_SURFACE(surfCubemap, cube, (y, face, 0), int x, int y, int face)

enum hipChannelFormatKind { hipChannelFormatKindSigned, hipChannelFormatKindUnsigned, hipChannelFormatKindFloat };
enum hipResourceType {
  hipResourceTypeArray,
  hipResourceTypeMipmappedArray,
  hipResourceTypeLinear,
  hipResourceTypePitch2D,
};
enum hipTextureAddressMode { hipAddressModeWrap, hipAddressModeClamp, hipAddressModeMirror, hipAddressModeBorder };
enum hipTextureFilterMode { hipFilterModePoint, hipFilterModeLinear };
enum hipTextureReadMode { hipReadModeElementType, hipReadModeNormalizedFloat };
enum { hipArrayDefault, hipArrayLayered, hipArraySurfaceLoadStore, hipArrayCubemap = 4, hipArrayTextureGather = 8 };
struct hipChannelFormatDesc { int x, y, z, w; hipChannelFormatKind f; };
struct hipExtent { size_t width, height, depth; };
struct hipPos { size_t x, y, z; };
struct hipPitchedPtr { void* ptr; size_t pitch, xsize, ysize; };
struct hipMemcpy3DParms {
  hipArray_t srcArray, dstArray;
  hipPos srcPos, dstPos;
  hipPitchedPtr srcPtr, dstPtr;
  hipExtent extent;
  hipMemcpyKind kind;
};
struct hipResourceDesc {
  hipResourceType resType;
  union {
    struct { hipArray_t array; } array;
    struct { hipMipmappedArray_t mipmap; } mipmap;
    struct { void* devPtr; hipChannelFormatDesc desc; size_t sizeInBytes; } linear;
    struct { void* devPtr; hipChannelFormatDesc desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
};
struct hipTextureDesc {
  hipTextureAddressMode addressMode[3];
  hipTextureFilterMode filterMode, mipmapFilterMode;
  hipTextureReadMode readMode;
  int sRGB, normalizedCoords;
  unsigned maxAnisotropy;
  float borderColor[4], mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};
hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);
template <class T> hipChannelFormatDesc hipCreateChannelDesc() { return {}; }
hipExtent make_hipExtent(size_t width, size_t height, size_t depth);
hipPos make_hipPos(size_t x, size_t y, size_t z);
hipPitchedPtr make_hipPitchedPtr(void* pointer, size_t pitch, size_t width, size_t height);
__WL_API(MallocArray)
__WL_API(Malloc3DArray)
__WL_API(MallocMipmappedArray)
__WL_API(GetMipmappedArrayLevel)
__WL_API(FreeArray)
__WL_API(FreeMipmappedArray)
__WL_API(GetChannelDesc)
__WL_API(MemcpyToArray)
__WL_API(MemcpyFromArray)
__WL_API(Memcpy2DToArray)
__WL_API(Memcpy2DFromArray)
__WL_API(Memcpy3D)
__WL_API(CreateTextureObject)
__WL_API(DestroyTextureObject)
__WL_API(CreateSurfaceObject)
__WL_API(DestroySurfaceObject)
