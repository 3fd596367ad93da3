// Integer intrinsics.
#pragma once

__WL_INLINE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__WL_INLINE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__WL_INLINE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__WL_INLINE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__WL_INLINE unsigned __ffs(int x) { return __builtin_ffs(x); }
__WL_INLINE unsigned __ffsll(long long x) { return __builtin_ffsll(x); }
__WL_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__WL_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__WL_INLINE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__WL_INLINE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__WL_INLINE long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
__WL_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return (unsigned __int128)x * y >> 64;
}
__WL_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__WL_INLINE int __mul24(int x, int y) {
  return (long long)((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8);
}

__WL_INLINE int __hadd(int x, int y) { return ((long long)x + y) >> 1; }
__WL_INLINE int __rhadd(int x, int y) { return ((long long)x + y + 1) >> 1; }
__WL_INLINE unsigned __uhadd(unsigned x, unsigned y) { return ((unsigned long long)x + y) >> 1; }
__WL_INLINE unsigned __urhadd(unsigned x, unsigned y) { return ((unsigned long long)x + y + 1) >> 1; }
__WL_INLINE unsigned __sad(int x, int y, unsigned z) {
  return (x > y ? (unsigned)x - y : (unsigned)y - x) + z;
}
__WL_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

__WL_INLINE unsigned long long __wl_join(unsigned lo, unsigned hi) {
  return (unsigned long long)hi << 32 | lo;
}
__WL_INLINE unsigned __funnelshift_l(unsigned lo, unsigned hi, unsigned shift) {
  return __wl_join(lo, hi) << (shift & 31) >> 32;
}
__WL_INLINE unsigned __funnelshift_r(unsigned lo, unsigned hi, unsigned shift) {
  return __wl_join(lo, hi) >> (shift & 31);
}
__WL_INLINE unsigned __funnelshift_lc(unsigned lo, unsigned hi, unsigned shift) {
  return __wl_join(lo, hi) << min(shift, 32u) >> 32;
}
__WL_INLINE unsigned __funnelshift_rc(unsigned lo, unsigned hi, unsigned shift) {
  return __wl_join(lo, hi) >> min(shift, 32u);
}

// Each of the selector's four low nibbles picks one of the eight bytes.
__WL_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int byte = 0; byte < 4; byte++)
    result |= (__wl_join(x, y) >> 8 * (selector >> 4 * byte & 7) & 255) << 8 * byte;
  return result;
}

__WL_INLINE unsigned __bitextract_u32(unsigned x, unsigned offset, unsigned width) {
  return x >> (offset & 31) & ((1u << (width & 31)) - 1);
}

__WL_INLINE unsigned __bitinsert_u32(unsigned x, unsigned field, unsigned offset, unsigned width) {
  unsigned mask = ((1u << (width & 31)) - 1) << (offset & 31);
  return (x & ~mask) | (field << (offset & 31) & mask);
}
