// Follows an installed <hip/hip_runtime.h>, which leaves behind a macro that libc++ uses as a name.
#pragma once
#undef __local
