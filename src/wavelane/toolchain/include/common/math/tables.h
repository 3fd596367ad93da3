// Constants and series. A series lists its coefficients from the lowest power up.
#pragma once

#define __WL_INFINITY ((__wl_real)__builtin_inff())
#define __WL_NAN ((__wl_real)__builtin_nanf(""))
#define __WL_DIGITS __WL_BY_PRECISION(24, 53)

// Constants to twice the working precision; see pairs.h.
#define __WL_CONSTANT_PAIR(float_hi, float_lo, double_hi, double_lo) \
  __wl_make_pair(__WL_BY_PRECISION(float_hi, (double)double_hi),     \
                 __WL_BY_PRECISION(float_lo, (double)double_lo))
#define __WL_LN2 \
  __WL_CONSTANT_PAIR(0x1.62e430p-1f, -0x1.05c610p-29f, 0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define __WL_LN10 \
  __WL_CONSTANT_PAIR(0x1.26bb1cp+1f, -0x1.12aabap-25f, 0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53)
#define __WL_LOG2_E \
  __WL_CONSTANT_PAIR(0x1.715476p+0f, 0x1.4ae0c0p-26f, 0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)
#define __WL_LOG10_E \
  __WL_CONSTANT_PAIR(0x1.bcb7b2p-2f, -0x1.5b235ep-27f, 0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)
#define __WL_HALF_PI \
  __WL_CONSTANT_PAIR(0x1.921fb6p+0f, -0x1.777a5cp-25f, 0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54)
#define __WL_TWO_THIRDS \
  __WL_CONSTANT_PAIR(0x1.555556p-1f, -0x1.555556p-26f, 0x1.5555555555555p-1, 0x1.5555555555555p-55)
#define __WL_SQRT_HALF \
  __WL_CONSTANT_PAIR(0x1.6a09e6p-1f, 0x1.9fcef4p-27f, 0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55)
#define __WL_LN_PI \
  __WL_CONSTANT_PAIR(0x1.250d04p+0f, 0x1.1cf438p-25f, 0x1.250d048e7a1bdp+0, 0x1.7abf2ad8d5088p-57)
#define __WL_LN_SQRT_TWO_PI \
  __WL_CONSTANT_PAIR(0x1.d67f1cp-1f, 0x1.0c97d6p-26f, 0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55)
// What is left of pi / 2 after __WL_HALF_PI.
#define __WL_HALF_PI_REST ((__wl_real)__WL_BY_PRECISION(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110))
#define __WL_TWO_OVER_SQRT_PI ((__wl_real)1.1283791670955126)

// (exp(r) - 1 - r) / r^2, in r.
__WL_TABLE __wl_widest __wl_exp_series[] = {1.0 / 2,          1.0 / 6,        1.0 / 24,        1.0 / 120,
                                       1.0 / 720,        1.0 / 5040,     1.0 / 40320,     1.0 / 362880,
                                       1.0 / 3628800,    1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800,
                                       1.0 / 87178291200};

// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5, in s^2.
__WL_TABLE __wl_widest __wl_log_series[] = {2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11, 2.0 / 13, 2.0 / 15,
                                       2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};

// (sin(r) - r) / r^3, in r^2.
__WL_TABLE __wl_widest __wl_sin_series[] = {
    -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
    -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};

// (cos(r) - 1) / r^2, in r^2.
__WL_TABLE __wl_widest __wl_cos_series[] = {
    -1.0 / 2,       1.0 / 24,        -1.0 / 720,         1.0 / 40320,
    -1.0 / 3628800, 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000};

// (atan(t) - t) / t^3, in t^2.
__WL_TABLE __wl_widest __wl_atan_series[] = {
    -1.0 / 3,  1.0 / 5,  -1.0 / 7,  1.0 / 9,  -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17, -1.0 / 19, 1.0 / 21,
    -1.0 / 23, 1.0 / 25, -1.0 / 27, 1.0 / 29, -1.0 / 31, 1.0 / 33, -1.0 / 35, 1.0 / 37, -1.0 / 39, 1.0 / 41};

// erf(x) / x - 1, in x^2. Term n is (-1)^n / (n! (2n + 1)), times 2 / sqrt(pi).
#define __WL_ERF_TERM(divisor) (1.1283791670955126 / (divisor))
__WL_TABLE __wl_widest __wl_erf_series[] = {0.12837916709551257,
                                       __WL_ERF_TERM(-3),
                                       __WL_ERF_TERM(10),
                                       __WL_ERF_TERM(-42),
                                       __WL_ERF_TERM(216),
                                       __WL_ERF_TERM(-1320),
                                       __WL_ERF_TERM(9360),
                                       __WL_ERF_TERM(-75600),
                                       __WL_ERF_TERM(685440),
                                       __WL_ERF_TERM(-6894720),
                                       __WL_ERF_TERM(76204800),
                                       __WL_ERF_TERM(-918086400),
                                       __WL_ERF_TERM(11975040000),
                                       __WL_ERF_TERM(-168129561600),
                                       __WL_ERF_TERM(2528170444800),
                                       __WL_ERF_TERM(-40537905408000),
                                       __WL_ERF_TERM(690452066304000),
                                       __WL_ERF_TERM(-12449059983360000)};

// (1 + 2x) erfcx(x) - 1, in q = (x - 4) / (x + 4): interpolated at the Chebyshev nodes of [-1, 1].
__WL_TABLE __wl_widest __wl_erfcx_for_float[] = {
    0.2329951186255525,    -0.13962108431457343, 0.015379683653270457,   0.06809613205416176,
    -0.10103995084812757,  0.09374044379277174,  -0.06632325953594628,   0.037139916895707926,
    -0.016222274556440326, 0.005082809154341805, -0.0007163394718890914, -0.0002486322974476492,
    0.00011660799658166694};
__WL_TABLE __wl_widest __wl_erfcx_for_double[] = {
    0.2329951186255525,      -0.13962111684056228,    0.015379652102619974,    0.06809705425466839,
    -0.10103906603631811,    0.09373283499911264,     -0.06633036581186058,    0.037167515526338006,
    -0.01619773406293477,    0.005031970069102256,    -0.0007577732435942576,  -0.0001992571524726518,
    0.00015062142608651945,  -2.4397731143023292e-05, -1.1221135665965907e-05, 5.70657829924074e-06,
    2.9173425573089733e-07,  -8.210647933297337e-07,  7.771943241086912e-08,   1.0631817593818149e-07,
    -2.0725802488181963e-08, -1.2338731403798444e-08, 3.2323973445082033e-09,  9.297625263709659e-10,
    -2.764120233734578e-10};

// The tail of Stirling's series for lgamma(z), times z, in 1 / z^2.
__WL_TABLE __wl_widest __wl_stirling_series[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                            1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};

// 2 / pi in binary. The point comes after the first word.
__WL_TABLE unsigned long __wl_two_over_pi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
