// The device's side of the printf buffer, which runtime/printing/buffer.py reads.
#pragma once
#pragma clang system_header
#include "prelude.h"

#ifdef __HIP__
#define __WL_IN_GLOBAL __attribute__((address_space(1)))
#define __WL_EXTERNAL extern "C" __attribute__((device, nodebug))
#else
#define __WL_IN_GLOBAL __global
#define __WL_EXTERNAL __attribute__((nodebug))
#endif

// Who has laid out a record.
#define __WL_FROM_COMPILER 0xffffffffu
#define __WL_FROM_HEADER 0xfffffffeu

#define __WL_PRINTF_ARGUMENT (__WL_CODE_OBJECT_VERSION >= 5 ? 9 : 3)
#define __WL_ASSERTION_FORMAT "%s:%u: %s: Device-side assertion `%s' failed.\n"

struct __wl_printf_buffer {
  unsigned used, size;
};

// It lets the host put the groups' records in order.
struct __wl_printf_label {
  unsigned kind, size, group[3];
};

// Room for a record, or null. One addition, unlike a loop of exchanges, keeps a wave's lanes in order.
__WL_INLINE __WL_IN_GLOBAL char* __wl_reserve_record(unsigned kind, unsigned size) {
  __WL_IN_GLOBAL struct __wl_printf_buffer* buffer = (__WL_IN_GLOBAL struct __wl_printf_buffer*)(
      (__WL_TABLE_POINTER unsigned long*)__builtin_amdgcn_implicitarg_ptr())[__WL_PRINTF_ARGUMENT];
  unsigned room = buffer->size - sizeof *buffer, needed = sizeof(struct __wl_printf_label) + size;
  // The count of a full buffer stays put, so that it cannot wrap.
  if (__atomic_load_n(&buffer->used, __ATOMIC_RELAXED) > room) return 0;
  unsigned long start = __atomic_fetch_add(&buffer->used, needed, __ATOMIC_RELAXED);
  if (start + needed > room) return 0;

  __WL_IN_GLOBAL struct __wl_printf_label* label =
      (__WL_IN_GLOBAL struct __wl_printf_label*)((__WL_IN_GLOBAL char*)(buffer + 1) + start);
  label->kind = kind;
  label->size = size;
  label->group[0] = __builtin_amdgcn_workgroup_id_x();
  label->group[1] = __builtin_amdgcn_workgroup_id_y();
  label->group[2] = __builtin_amdgcn_workgroup_id_z();
  return (__WL_IN_GLOBAL char*)(label + 1);
}

// The compiler turns each printf into a call of this, and stores.
__WL_EXTERNAL __WL_IN_GLOBAL char* __printf_alloc(unsigned size) { return __wl_reserve_record(__WL_FROM_COMPILER, size); }
