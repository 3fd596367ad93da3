// Exchanges between the lanes of a wave.
#pragma once
#include "prelude.h"

__WL_INLINE unsigned __wl_lane(void) {
  unsigned below_32 = __builtin_amdgcn_mbcnt_lo(~0u, 0);
  return __WL_WAVE_SIZE == 32 ? below_32 : __builtin_amdgcn_mbcnt_hi(~0u, below_32);
}

__WL_INLINE unsigned long __wl_ballot(bool vote) {
#if __WL_WAVE_SIZE == 32
  return __builtin_amdgcn_ballot_w32(vote);
#else
  return __builtin_amdgcn_ballot_w64(vote);
#endif
}

__WL_INLINE void __wl_wave_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// The `word` of the lane `source`, which each lane chooses for itself.
__WL_INLINE unsigned __wl_word_from_lane(unsigned word, unsigned source) {
  source %= __WL_WAVE_SIZE;
#if defined(__GFX6__) || defined(__GFX7__) || \
    (__WL_WAVE_SIZE == 64 && (defined(__GFX10__) || defined(__GFX11__)))
  // ds_bpermute is missing here, or reaches only half of the wave.
  unsigned chosen = 0;
#pragma nounroll
  for (unsigned long rest = __wl_ballot(1); rest != 0; rest &= rest - 1) {
    unsigned lane = __builtin_ctzl(rest);
    unsigned offered = __builtin_amdgcn_readlane(word, lane);
    chosen = lane == source ? offered : chosen;
  }
  return chosen;
#else
  return __builtin_amdgcn_ds_bpermute(source * 4, word);
#endif
}
