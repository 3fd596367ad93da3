// OpenCL C has no assert. This one behaves as HIP's does.
#pragma clang system_header
#undef assert

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#include "../printf.h"
#define assert(condition) \
  ((condition) ? (void)0 : (printf(__WL_ASSERTION_FORMAT, __FILE__, __LINE__, __func__, #condition), __builtin_trap()))
#endif
