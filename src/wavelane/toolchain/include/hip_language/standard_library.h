// Standard headers that HIP programs count on without including them. They are slow to compile, so
// they are added only to sources that have host code or mention namespace std.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

// The headers of HIP 5 specialise this part of an older libc++.
namespace std {
template <class T> struct __numeric_type;
}
