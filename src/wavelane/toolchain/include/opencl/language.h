// The types, constants and macros of OpenCL C. The functions are in library.h.
#pragma once
#pragma clang system_header

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#ifdef __R600__
#define __WL_IF_DOUBLE(F, ...)
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __WL_IF_DOUBLE(F, ...) F(double, __VA_ARGS__)
#endif

#ifndef __OPENCL_VERSION__
#define __OPENCL_VERSION__ __OPENCL_C_VERSION__
#endif

// Clang looks at these to choose which functions of an installed library to declare.
#if __OPENCL_C_VERSION__ >= 200
#define __opencl_c_subgroups 1
#define __opencl_subgroup_builtins 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#endif
#if __OPENCL_C_VERSION__ != 200 && !defined(__opencl_c_generic_address_space)
#define __opencl_c_named_address_space_builtins 1
#endif

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;

// Lists for generating overloads: each calls `F` with every member and the remaining arguments.
#define __WL_EACH_WIDTH(F, ...) \
  F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(8, __VA_ARGS__) F(16, __VA_ARGS__)
#define __WL_EACH_INTEGER(F, ...)                                                        \
  F(char, __VA_ARGS__)                                                                   \
  F(uchar, __VA_ARGS__) F(short, __VA_ARGS__) F(ushort, __VA_ARGS__) F(int, __VA_ARGS__) \
      F(uint, __VA_ARGS__) F(long, __VA_ARGS__) F(ulong, __VA_ARGS__)
#define __WL_EACH_REAL(F, ...) F(half, __VA_ARGS__) F(float, __VA_ARGS__) __WL_IF_DOUBLE(F, __VA_ARGS__)
#define __WL_EACH_TYPE(F, ...)      \
  __WL_EACH_INTEGER(F, __VA_ARGS__) \
  __WL_EACH_REAL(F, __VA_ARGS__)

#define __WL_VECTOR_TYPE(n, T) typedef T T##n __attribute__((ext_vector_type(n)));
#define __WL_VECTOR_TYPES(T, unused) __WL_EACH_WIDTH(__WL_VECTOR_TYPE, T)
__WL_EACH_TYPE(__WL_VECTOR_TYPES, )

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4

#if __OPENCL_C_VERSION__ >= 200
typedef enum memory_scope {
  memory_scope_work_item = __OPENCL_MEMORY_SCOPE_WORK_ITEM,
  memory_scope_sub_group = __OPENCL_MEMORY_SCOPE_SUB_GROUP,
  memory_scope_work_group = __OPENCL_MEMORY_SCOPE_WORK_GROUP,
  memory_scope_device = __OPENCL_MEMORY_SCOPE_DEVICE,
  memory_scope_all_svm_devices = __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES,
  memory_scope_all_devices = __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES,
} memory_scope;

typedef enum memory_order {
  memory_order_relaxed = __ATOMIC_RELAXED,
  memory_order_acquire = __ATOMIC_ACQUIRE,
  memory_order_release = __ATOMIC_RELEASE,
  memory_order_acq_rel = __ATOMIC_ACQ_REL,
  memory_order_seq_cst = __ATOMIC_SEQ_CST,
} memory_order;

#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0
#endif

enum {
  CLK_R = 0x10B0, CLK_A, CLK_RG, CLK_RA, CLK_RGB, CLK_RGBA, CLK_BGRA, CLK_ARGB, CLK_INTENSITY, CLK_LUMINANCE,
  CLK_Rx, CLK_RGx, CLK_RGBx, CLK_DEPTH, CLK_DEPTH_STENCIL, CLK_sRGB, CLK_sRGBx, CLK_sRGBA, CLK_sBGRA,
  CLK_ABGR
};
enum {
  CLK_SNORM_INT8 = 0x10D0, CLK_SNORM_INT16, CLK_UNORM_INT8, CLK_UNORM_INT16, CLK_UNORM_SHORT_565,
  CLK_UNORM_SHORT_555, CLK_UNORM_INT_101010, CLK_SIGNED_INT8, CLK_SIGNED_INT16, CLK_SIGNED_INT32,
  CLK_UNSIGNED_INT8, CLK_UNSIGNED_INT16, CLK_UNSIGNED_INT32, CLK_HALF_FLOAT, CLK_FLOAT, CLK_UNORM_INT24
};

#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20

#define NULL ((void*)0)
#define __kernel_exec(size, T) __kernel __attribute__((work_group_size_hint(size, 1, 1), vec_type_hint(T)))
#define kernel_exec __kernel_exec

#include "limits.h"
