// Sub-groups. Each is one wave.
#pragma once

#define __WL_WAVES_FOR(items) (((items) + __WL_WAVE_SIZE - 1) / __WL_WAVE_SIZE)

#define __WL_DEFINE_get_sub_group_local_id \
  __WL_INLINE uint get_sub_group_local_id(void) { return __wl_lane(); }
#define __WL_DEFINE_get_max_sub_group_size \
  __WL_INLINE uint get_max_sub_group_size(void) { return __WL_WAVE_SIZE; }
#define __WL_DEFINE_get_sub_group_id \
  __WL_INLINE uint get_sub_group_id(void) { return get_local_linear_id() / __WL_WAVE_SIZE; }
#define __WL_DEFINE_get_num_sub_groups \
  __WL_INLINE uint get_num_sub_groups(void) { return __WL_WAVES_FOR(__wl_items_in_group()); }
#define __WL_DEFINE_get_enqueued_num_sub_groups                                          \
  __WL_INLINE uint get_enqueued_num_sub_groups(void) {                                   \
    return __WL_WAVES_FOR(__wl_group_size(0) * __wl_group_size(1) * __wl_group_size(2)); \
  }
#define __WL_DEFINE_get_sub_group_size                                                     \
  __WL_INLINE uint get_sub_group_size(void) {                                              \
    uint from_here_on = __wl_items_in_group() - (get_local_linear_id() & -__WL_WAVE_SIZE); \
    return from_here_on < __WL_WAVE_SIZE ? from_here_on : __WL_WAVE_SIZE;                  \
  }

#define __WL_DEFINE_sub_group_barrier \
  __WL_INLINE void sub_group_barrier(cl_mem_fence_flags flags) { __wl_wave_barrier(); }
#define __WL_DEFINE_sub_group_any \
  __WL_INLINE int sub_group_any(int vote) { return __wl_ballot(vote) != 0; }
#define __WL_DEFINE_sub_group_all \
  __WL_INLINE int sub_group_all(int vote) { return __wl_ballot(!vote) == 0; }
#define __WL_DEFINE_sub_group_elect \
  __WL_INLINE int sub_group_elect(void) { return __wl_lane() == __builtin_ctzl(__wl_ballot(1)); }
#define __WL_DEFINE_sub_group_ballot                                \
  __WL_INLINE uint4 sub_group_ballot(int vote) {                    \
    return __builtin_astype((ulong2)(__wl_ballot(vote), 0), uint4); \
  }

#define __WL_FROM_LANE(T, unused)                                                                   \
  __WL_INLINE T __wl_from_lane(T x, uint source) {                                                  \
    ulong bits = __builtin_astype(x, __WL_UNSIGNED(T));                                             \
    ulong high = sizeof(T) > 4 ? __wl_word_from_lane(bits >> 32, source) : 0;                       \
    return __builtin_astype((__WL_UNSIGNED(T))(high << 32 | __wl_word_from_lane(bits, source)), T); \
  }
__WL_EACH_TYPE(__WL_FROM_LANE, )

#define __WL_SHUFFLE(T, name, source) \
  __WL_INLINE T name(T x, uint y) { return __wl_from_lane(x, source); }
#define __WL_DEFINE_sub_group_broadcast __WL_EACH_TYPE(__WL_SHUFFLE, sub_group_broadcast, y)
#define __WL_DEFINE_sub_group_shuffle __WL_EACH_TYPE(__WL_SHUFFLE, sub_group_shuffle, y)
#define __WL_DEFINE_sub_group_shuffle_xor __WL_EACH_TYPE(__WL_SHUFFLE, sub_group_shuffle_xor, __wl_lane() ^ y)
#define __WL_DEFINE_sub_group_shuffle_up __WL_EACH_TYPE(__WL_SHUFFLE, sub_group_shuffle_up, __wl_lane() - y)
#define __WL_DEFINE_sub_group_shuffle_down \
  __WL_EACH_TYPE(__WL_SHUFFLE, sub_group_shuffle_down, __wl_lane() + y)

// How two values combine, and the value that changes nothing.
#define __WL_COMBINE_add(x, y) (x + y)
#define __WL_COMBINE_min(x, y) (y < x || x != x ? y : x)
#define __WL_COMBINE_max(x, y) (y > x || x != x ? y : x)
#define __WL_NEUTRAL_add(lowest, highest) 0
#define __WL_NEUTRAL_min(lowest, highest) highest
#define __WL_NEUTRAL_max(lowest, highest) lowest

// What each collective makes of the inclusive scan x.
#define __WL_FINISH_scan_inclusive(x, neutral) return x;
#define __WL_FINISH_reduce(x, neutral) return __wl_from_lane(x, 63 - __builtin_clzl(__wl_ballot(1)));
#define __WL_FINISH_scan_exclusive(x, neutral) \
  x = __wl_from_lane(x, __wl_lane() - 1);      \
  return __wl_lane() == 0 ? neutral : x;

#define __WL_COLLECTIVE(T, name, kind, operation, lowest, highest)               \
  __WL_INLINE T name(T x) {                                                      \
    for (uint distance = 1; distance < __WL_WAVE_SIZE; distance *= 2) {          \
      T earlier = __wl_from_lane(x, __wl_lane() - distance);                     \
      x = __wl_lane() >= distance ? (T)__WL_COMBINE_##operation(earlier, x) : x; \
    }                                                                            \
    __WL_FINISH_##kind(x, (T)__WL_NEUTRAL_##operation(lowest, highest))          \
  }
#define __WL_INTEGER_COLLECTIVE(T, ...) __WL_COLLECTIVE(T, __VA_ARGS__, __WL_LOWEST(T), __WL_HIGHEST(T))
#define __WL_SUB_GROUP_COLLECTIVE(...)                    \
  __WL_EACH_INTEGER(__WL_INTEGER_COLLECTIVE, __VA_ARGS__) \
  __WL_EACH_REAL(__WL_COLLECTIVE, __VA_ARGS__, -INFINITY, INFINITY)
