// Arrays, textures and surfaces. A chip without image instructions refuses the first array.
#pragma once
#include "cases.h"

#ifndef WITHOUT_IMAGES
__global__ void look_up(float* out, hipTextureObject_t texture, int way, float x, float y, float z) {
  if (way == 0) *out = tex2D<float>(texture, x, y);
  if (way == 1) *out = tex1Dfetch<float>(texture, int(x));
  if (way == 2) *out = tex3D<float>(texture, x, y, z);
  if (way == 3) *out = tex2DLod<float>(texture, x, y, z);
  if (way == 4) *out = tex2D<float4>(texture, x, y).y;
}

__global__ void double_texels(hipSurfaceObject_t surface) {
  float value;
  surf2Dread(&value, surface, threadIdx.x * sizeof value, threadIdx.y);
  surf2Dwrite(2 * value, surface, threadIdx.x * sizeof value, threadIdx.y);
}

static float looked_up(hipResourceDesc resource, hipTextureDesc sampling, int way, float x, float y, float z = 0) {
  hipTextureObject_t texture;
  float* out = on_device<float>(1);
  OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  look_up<<<1, 1>>>(out, texture, way, x, y, z);
  float value = fetched(out);
  OK(hipDestroyTextureObject(texture));
  return value;
}

static hipResourceDesc in_array(hipArray_t array) {
  hipResourceDesc resource{};
  resource.res.array.array = array;
  return resource;
}

static hipTextureDesc filtering() {
  hipTextureDesc sampling{};
  sampling.filterMode = sampling.mipmapFilterMode = hipFilterModeLinear;
  return sampling;
}

static const hipChannelFormatDesc FLOATS = {32, 0, 0, 0, hipChannelFormatKindFloat};
static const float COUNTING[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#endif

CASE(arrays_and_textures) {
  hipArray_t array;
#ifdef WITHOUT_IMAGES
  hipChannelFormatDesc floats = hipCreateChannelDesc<float>();
  GIVES(hipErrorNotSupported, hipMallocArray(&array, &floats, 4, 4, 0));
#else
  hipChannelFormatDesc channels;
  float back[16] = {};
  INVALID(hipMallocArray(&array, &FLOATS, 1 << 20, 4, 0));
  OK(hipMallocArray(&array, &FLOATS, 4, 4, hipArraySurfaceLoadStore));
  OK(hipGetChannelDesc(&channels, array));
  EXPECT(channels.x == 32 && channels.f == hipChannelFormatKindFloat);
  INVALID(hipMemcpy2DToArray(array, 4, 0, COUNTING, 16, 16, 4, hipMemcpyHostToDevice));
  OK(hipMemcpyToArray(array, 0, 0, COUNTING, sizeof COUNTING, hipMemcpyHostToDevice));
  EXPECT(looked_up(in_array(array), {}, 0, 2.9f, 1.1f) == 6);
  EXPECT(looked_up(in_array(array), {}, 0, 9, -3) == 3);
  EXPECT(looked_up(in_array(array), filtering(), 0, 1.75f, 2) == 7.25f);
  hipTextureDesc repeating{}, sampling;
  repeating.normalizedCoords = 1;
  EXPECT(looked_up(in_array(array), repeating, 0, 1.3f, -0.1f) == 13);

  hipResourceDesc resource = in_array(array), told;
  hipTextureObject_t texture;
  OK(hipCreateTextureObject(&texture, &resource, &repeating, nullptr));
  OK(hipGetTextureObjectResourceDesc(&told, texture));
  OK(hipGetTextureObjectTextureDesc(&sampling, texture));
  EXPECT(told.res.array.array == array && sampling.normalizedCoords);

  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &resource));
  double_texels<<<1, dim3(3, 2)>>>(surface);
  OK(hipDestroySurfaceObject(surface));
  OK(hipMemcpy2DToArrayAsync(array, 8, 3, COUNTING, 16, 8, 1, hipMemcpyHostToDevice, nullptr));
  OK(hipMemcpyFromArray(back, array, 0, 0, sizeof back, hipMemcpyDeviceToHost));
  EXPECT(back[2] == 4 && back[3] == 3 && back[6] == 12 && back[8] == 8 && back[15] == 1);
  OK(hipMemcpy2DFromArray(back, 8, array, 4, 1, 8, 2, hipMemcpyDeviceToHost));
  EXPECT(back[0] == 10 && back[3] == 10);
  OK(hipMemcpy2DFromArrayAsync(back, 4, array, 12, 2, 4, 1, hipMemcpyDeviceToHost, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(back[0] == 11);
  OK(hipFreeArray(array));
  INVALID(hipFreeArray(array));
#endif
}

CASE(textures_over_plain_memory) {
#ifndef WITHOUT_IMAGES
  hipResourceDesc resource{};
  auto& rows = resource.res.pitch2D;
  OK(hipMallocPitch(&rows.devPtr, &rows.pitchInBytes, 400, 4));
  OK(hipMemcpy2D(rows.devPtr, rows.pitchInBytes, COUNTING, 16, 16, 4, hipMemcpyHostToDevice));
  resource.resType = hipResourceTypePitch2D, rows.desc = FLOATS, rows.width = rows.height = 4;
  EXPECT(looked_up(resource, filtering(), 0, 3, 3) == 12.5f);
  resource.resType = hipResourceTypeLinear, resource.res.linear.sizeInBytes = 12;
  EXPECT(looked_up(resource, {}, 1, 2, 0) == 2 && looked_up(resource, {}, 1, 3, 0) == 0);

  const unsigned char colour[4] = {0, 51, 0, 0};
  hipTextureDesc as_floats{};
  as_floats.readMode = hipReadModeNormalizedFloat;
  OK(hipMemcpy(rows.devPtr, colour, 4, hipMemcpyHostToDevice));
  resource.resType = hipResourceTypePitch2D, rows.width = 1;
  rows.desc = hipCreateChannelDesc(8, 8, 8, 8, hipChannelFormatKindUnsigned);
  EXPECT(looked_up(resource, as_floats, 4, 0, 0) == 0.2f);
#endif
}

CASE(volumes_and_levels) {
#ifndef WITHOUT_IMAGES
  hipMemcpy3DParms copy{};
  copy.extent = make_hipExtent(4, 2, 2), copy.kind = hipMemcpyHostToDevice;
  copy.srcPtr = make_hipPitchedPtr((void*)COUNTING, 16, 4, 2);
  OK(hipMalloc3DArray(&copy.dstArray, &FLOATS, copy.extent, 0));
  OK(hipMemcpy3D(&copy));
  EXPECT(looked_up(in_array(copy.dstArray), filtering(), 2, 1.5f, 0.5f, 1.25f) == 7);

  hipResourceDesc resource{};
  resource.resType = hipResourceTypeMipmappedArray;
  OK(hipMallocMipmappedArray(&resource.res.mipmap.mipmap, &FLOATS, make_hipExtent(2, 2, 0), 2, 0));
  for (int level : {0, 1}) {
    hipArray_t array;
    OK(hipGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    OK(hipMemcpyToArray(array, 0, 0, COUNTING + 9 * level, 16 >> 2 * level, hipMemcpyHostToDevice));
  }
  hipTextureDesc sampling = filtering();
  sampling.normalizedCoords = 1;
  EXPECT(looked_up(resource, sampling, 3, 0.75f, 0.25f, 0.25f) == 3);
  OK(hipFreeMipmappedArray(resource.res.mipmap.mipmap));
#endif
}
