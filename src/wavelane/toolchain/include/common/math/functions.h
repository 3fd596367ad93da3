// Included once for each precision. Later files use earlier ones.
#include "exact.h"
#include "pairs.h"
#include "exponential.h"
#include "powers.h"
#include "hyperbolic.h"
#include "angles.h"
#include "trigonometric.h"
#include "special.h"
