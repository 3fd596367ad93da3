// OpenCL's built-in functions have some ten thousand overloads, too many to compile each time. So
// these files hold recipes: macros that define every overload of one function. The toolchain
// expands the recipes of the functions that a source calls (see opencl.py).
#pragma once
#ifdef __R600__
#include "../common/terascale.h"
#else
#include "../common/grid.h"
#include "../common/lanes.h"
#endif
#include "../common/math.h"

#include "overloads.h"

#include "atomics.h"
#include "conversions.h"
#include "geometry.h"
#include "integers.h"
#include "memory.h"
#include "reals.h"
#include "relations.h"
#ifndef __R600__
#include "sub_groups.h"
#endif
