// Complex numbers as pairs of floats (hipCmulf) or doubles (hipCmul).
#pragma once
#include "hip_runtime.h"

using hipFloatComplex = float2;
using hipDoubleComplex = double2;
using hipComplex = hipFloatComplex;

#define __WL_COMPLEX(T, Complex, f)                                                       \
  __WL_ANYWHERE Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; } \
  __WL_ANYWHERE T hipCreal##f(Complex z) { return z.x; }                                  \
  __WL_ANYWHERE T hipCimag##f(Complex z) { return z.y; }                                  \
  __WL_ANYWHERE T hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; }               \
  __WL_ANYWHERE T hipCabs##f(Complex z) { return __builtin_sqrt##f(hipCsqabs##f(z)); }    \
  __WL_ANYWHERE Complex hipConj##f(Complex z) { return {z.x, -z.y}; }                     \
  __WL_ANYWHERE Complex hipCadd##f(Complex a, Complex b) { return a + b; }                \
  __WL_ANYWHERE Complex hipCsub##f(Complex a, Complex b) { return a - b; }                \
  __WL_ANYWHERE Complex hipCmul##f(Complex a, Complex b) {                                \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                \
  }                                                                                       \
  __WL_ANYWHERE Complex hipCdiv##f(Complex a, Complex b) {                                \
    return hipCmul##f(a, hipConj##f(b)) / hipCsqabs##f(b);                                \
  }                                                                                       \
  __WL_ANYWHERE Complex hipCfma##f(Complex a, Complex b, Complex c) { return hipCmul##f(a, b) + c; }
__WL_COMPLEX(float, hipFloatComplex, f)
__WL_COMPLEX(double, hipDoubleComplex, )

__WL_ANYWHERE hipComplex make_hipComplex(float real, float imaginary) { return {real, imaginary}; }
__WL_ANYWHERE hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {z.x, z.y}; }
__WL_ANYWHERE hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
