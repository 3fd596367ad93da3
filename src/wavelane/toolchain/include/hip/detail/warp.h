// Shuffles, votes and reductions within a warp, which is one wave.
#pragma once
#include "../../common/lanes.h"

static constexpr int warpSize = __WL_WAVE_SIZE;

__WL_INLINE unsigned __lane_id() { return __wl_lane(); }
__WL_INLINE unsigned long long __lanemask_eq() { return 1ull << __wl_lane(); }
__WL_INLINE unsigned long long __lanemask_lt() { return __lanemask_eq() - 1; }
__WL_INLINE unsigned long long __lanemask_gt() { return ~0ull >> (64 - warpSize) & -2 * __lanemask_eq(); }

__WL_INLINE unsigned long long __ballot(int vote) { return __wl_ballot(vote); }
__WL_INLINE unsigned long long __ballot64(int vote) { return __wl_ballot(vote); }
__WL_INLINE unsigned long long __activemask() { return __wl_ballot(true); }
__WL_INLINE int __any(int vote) { return __wl_ballot(vote) != 0; }
__WL_INLINE int __all(int vote) { return __wl_ballot(!vote) == 0; }

template <class T> __WL_INLINE T __wl_from_lane(T value, unsigned source) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) word = __wl_word_from_lane(word, source);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

// `width` cuts the warp into segments. A lane whose source is beyond its segment keeps its own value.
template <class T> __WL_INLINE T __shfl(T value, int source, int width = warpSize) {
  return __wl_from_lane(value, (__wl_lane() & -width) + (source & (width - 1)));
}

template <class T> __WL_INLINE T __shfl_up(T value, unsigned distance, int width = warpSize) {
  unsigned lane = __wl_lane();
  return __wl_from_lane(value, distance <= (lane & (width - 1)) ? lane - distance : lane);
}

template <class T> __WL_INLINE T __shfl_down(T value, unsigned distance, int width = warpSize) {
  unsigned lane = __wl_lane();
  return __wl_from_lane(value, distance < width - (lane & (width - 1)) ? lane + distance : lane);
}

template <class T> __WL_INLINE T __shfl_xor(T value, int flipped, int width = warpSize) {
  unsigned lane = __wl_lane(), source = lane ^ flipped;
  return __wl_from_lane(value, source < (lane & -width) + width ? source : lane);
}

template <class T> __WL_INLINE unsigned long long __match_any(T value) {
  unsigned long long alike = 0;
  for (unsigned long long rest = __activemask(); rest != 0;) {
    T candidate = __wl_from_lane(value, __builtin_ctzll(rest));
    bool same = true;
    for (unsigned byte = 0; byte < sizeof(T); byte++)
      same &= ((char*)&value)[byte] == ((char*)&candidate)[byte];
    unsigned long long lanes = __ballot(same);
    alike = same ? lanes : alike;
    rest &= ~lanes;
  }
  return alike;
}

template <class T> __WL_INLINE unsigned long long __match_all(T value, int* alike) {
  unsigned long long active = __activemask();
  *alike = __match_any(value) == active;
  return *alike ? active : 0;
}

// The _sync forms. A mask has one bit for each lane, so 32 bits are too few for a wave of 64.
template <class Mask> __WL_INLINE unsigned long long __wl_lanes_of(Mask mask) {
  // 0xffffffff is how code written for warps of 32 says "every lane".
  return sizeof(Mask) == 4 && (unsigned)mask == ~0u ? ~0ull : mask;
}

__WL_INLINE void __syncwarp(unsigned long long = ~0ull) { __wl_wave_barrier(); }

template <class Mask> __WL_INLINE unsigned long long __ballot_sync(Mask mask, int vote) {
  return __ballot(vote) & __wl_lanes_of(mask);
}
template <class Mask> __WL_INLINE int __any_sync(Mask mask, int vote) {
  return __ballot_sync(mask, vote) != 0;
}
template <class Mask> __WL_INLINE int __all_sync(Mask mask, int vote) {
  return __ballot_sync(mask, !vote) == 0;
}

template <class Mask, class T> __WL_INLINE unsigned long long __match_any_sync(Mask mask, T value) {
  return __match_any(value) & __wl_lanes_of(mask);
}

template <class Mask, class T>
__WL_INLINE unsigned long long __match_all_sync(Mask mask, T value, int* alike) {
  unsigned long long lanes = __ballot_sync(mask, true);
  *alike = __match_any_sync(mask, value) == lanes;
  return *alike ? lanes : 0;
}

#define __WL_SHUFFLE_SYNC(name)                                                             \
  template <class T>                                                                        \
  __WL_INLINE T name##_sync(unsigned long long, T value, int lanes, int width = warpSize) { \
    return name(value, lanes, width);                                                       \
  }
__WL_SHUFFLE_SYNC(__shfl)
__WL_SHUFFLE_SYNC(__shfl_up)
__WL_SHUFFLE_SYNC(__shfl_down)
__WL_SHUFFLE_SYNC(__shfl_xor)

#define __WL_REDUCE_SYNC(name, combined)                                  \
  template <class Mask, class T> __WL_INLINE T name(Mask mask, T value) { \
    unsigned long long members = __ballot_sync(mask, true);               \
    T x = __wl_from_lane(value, __builtin_ctzg(members, 0));              \
    members &= members - 1;                                               \
    for (int lane = 1; lane < warpSize; lane++) {                         \
      T y = __wl_from_lane(value, lane);                                  \
      x = members >> lane & 1 ? combined : x;                             \
    }                                                                     \
    return x;                                                             \
  }
__WL_REDUCE_SYNC(__reduce_add_sync, x + y)
__WL_REDUCE_SYNC(__reduce_min_sync, min(x, y))
__WL_REDUCE_SYNC(__reduce_max_sync, max(x, y))
__WL_REDUCE_SYNC(__reduce_and_sync, x& y)
__WL_REDUCE_SYNC(__reduce_or_sync, x | y)
__WL_REDUCE_SYNC(__reduce_xor_sync, x ^ y)
