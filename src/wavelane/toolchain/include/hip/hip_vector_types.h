// Part of the one built-in header.
#include "hip_runtime.h"
