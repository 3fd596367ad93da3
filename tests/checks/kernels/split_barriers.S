// For groups of two waves.
#include "planted.inc"

.macro skip_in_first_wave label
  s_bfe_u32 s10, ttmp8, 0x50019  // the wave's number
  s_cbranch_scc0 \label
.endm

// Work may stand between the two halves, but only the wait orders it.
kernel apart
  ds_write_b32 v0, v0
  v_xor_b32 v3, 128, v0
  wait_lds
  s_barrier_signal -1
#if PLANTED
  ds_read_b32 v1, v3
  s_barrier_wait -1
#else
  v_mov_b32 v4, 0
  s_barrier_wait -1
  ds_read_b32 v1, v3
#endif
  wait_lds
  finish v1

kernel wait_without_signal
#if PLANTED
  skip_in_first_wave 1f
#endif
  s_barrier_signal -1
1:
  s_barrier_wait -1
  finish v0

kernel two_signals
  s_barrier_signal -1
#if !PLANTED
  s_barrier_wait -1
#endif
  s_barrier_signal -1
  s_barrier_wait -1
  finish v0

kernel two_waits
  s_barrier_signal -1
  s_barrier_wait -1
#if !PLANTED
  s_barrier_signal -1
#endif
  s_barrier_wait -1
  finish v0

// A wave may end in place of signalling, but not between its signal and its wait.
kernel signal_then_end
#if !PLANTED
  skip_in_first_wave 1f
#endif
  s_barrier_signal -1
  skip_in_first_wave 1f
  s_barrier_wait -1
1:
  finish v0
