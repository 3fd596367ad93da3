// printf as a macro. The compiler's own narrows constants to float, loses the values after a `*` or after
// a string of four letters, and cannot print a string that is chosen at run time.
#pragma once
#pragma clang system_header
#include "../common/printing.h"

// Only a module that has called the compiler's printf is given a buffer.
int printf(__constant const char* format, ...);
__WL_EXTERNAL void __wl_ask_for_printf_buffer(void) { printf(""); }

// Calls `F` with a format and each of up to 64 values, and a name for it.
#define __WL_EACH_VALUE(F, ...) __WL_SCAN_64(__WL_NEXT_VALUE(F, __wl_value, __VA_ARGS__))
#define __WL_NEXT_VALUE(F, name, value, ...) F(name, value) __VA_OPT__(__WL_LATER __WL_CALL(F, name##_, __VA_ARGS__))
#define __WL_LATER() __WL_NEXT_VALUE
#define __WL_CALL ()
#define __WL_SCAN_64(...) __WL_SCAN_16(__WL_SCAN_16(__WL_SCAN_16(__WL_SCAN_16(__VA_ARGS__))))
#define __WL_SCAN_16(...) __WL_SCAN_4(__WL_SCAN_4(__WL_SCAN_4(__WL_SCAN_4(__VA_ARGS__))))
#define __WL_SCAN_4(...) __WL_SCAN(__WL_SCAN(__WL_SCAN(__VA_ARGS__)))
#define __WL_SCAN(...) __VA_ARGS__

// The conditional promotes small integers and turns arrays into pointers.
#define __WL_EVALUATE(name, value) __auto_type name = 1 ? (value) : (value);
// A value follows its size, and fills whole words.
#define __WL_ROOM_FOR(name, value) +(4 + (sizeof name + 3) / 4 * 4)
#define __WL_APPEND(name, value)                      \
  *(__global unsigned*)__wl_record = sizeof name;     \
  __builtin_memcpy(__wl_record + 4, &name, sizeof name); \
  __wl_record += __WL_ROOM_FOR(name, value);

#define printf(...)                                                                                              \
  ({                                                                                                             \
    __WL_EACH_VALUE(__WL_EVALUATE, __VA_ARGS__)                                                                  \
    __global char* __wl_record = __wl_reserve_record(__WL_FROM_HEADER, __WL_EACH_VALUE(__WL_ROOM_FOR, __VA_ARGS__)); \
    if (__wl_record) {                                                                                           \
      __WL_EACH_VALUE(__WL_APPEND, __VA_ARGS__)                                                                  \
    }                                                                                                            \
    __wl_record ? 0 : -1;                                                                                        \
  })
