// Counts how often each byte value occurs, adding to the 256 entries of `counts`.
//
// Atomics on global memory are slow when many work-items hit the same address. So each group counts
// in LDS first, and then makes at most one global atomic per bin.
#define BINS 256

kernel void histogram(global const uchar* bytes, global uint* counts, uint n) {
  local uint group_counts[BINS];

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) group_counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&group_counts[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
    if (group_counts[bin] != 0) atomic_add(&counts[bin], group_counts[bin]);
}
