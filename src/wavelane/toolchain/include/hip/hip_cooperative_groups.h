// Cooperative groups: the block, its tiles, and positions in the grid.
#pragma once
#include "hip_runtime.h"

namespace cooperative_groups {

#define __WL_METHOD __device__ __forceinline__ __attribute__((nodebug))

// The block, or a tile of it that lies within one warp.
class thread_group {
 public:
  __WL_METHOD thread_group(unsigned size, bool is_tile) : size_(size), is_tile_(is_tile) {}
  __WL_METHOD unsigned size() const { return size_; }
  __WL_METHOD unsigned num_threads() const { return size_; }
  __WL_METHOD unsigned thread_rank() const {
    return is_tile_ ? __wl_rank_in_block() % size_ : __wl_rank_in_block();
  }
  __WL_METHOD bool is_valid() const { return true; }
  __WL_METHOD void sync() const { is_tile_ ? __syncwarp() : __syncthreads(); }

 private:
  unsigned size_;
  bool is_tile_;
};

class thread_block : public thread_group {
 public:
  __WL_METHOD thread_block() : thread_group(__wl_threads_in_block(), false) {}
  __WL_METHOD dim3 group_index() const { return blockIdx; }
  __WL_METHOD dim3 thread_index() const { return threadIdx; }
  __WL_METHOD dim3 group_dim() const { return blockDim; }
  __WL_METHOD dim3 dim_threads() const { return blockDim; }
};

template <unsigned width, class Parent = void> class thread_block_tile : public thread_group {
  static_assert(width > 0 && width <= warpSize && (width & (width - 1)) == 0,
                "a tile is a power of two, up to warpSize");

 public:
  __WL_METHOD explicit thread_block_tile(const thread_group& parent)
      : thread_group(width, true), parent_(parent) {}
  static __WL_METHOD constexpr unsigned size() { return width; }
  __WL_METHOD unsigned meta_group_rank() const { return parent_.thread_rank() / width; }
  __WL_METHOD unsigned meta_group_size() const { return (parent_.size() + width - 1) / width; }

  template <class T> __WL_METHOD T shfl(T value, int source) const { return __shfl(value, source, width); }
  template <class T> __WL_METHOD T shfl_up(T value, unsigned distance) const {
    return __shfl_up(value, distance, width);
  }
  template <class T> __WL_METHOD T shfl_down(T value, unsigned distance) const {
    return __shfl_down(value, distance, width);
  }
  template <class T> __WL_METHOD T shfl_xor(T value, unsigned flipped) const {
    return __shfl_xor(value, flipped, width);
  }

  __WL_METHOD unsigned long long ballot(int vote) const {
    return __ballot(vote) >> (__lane_id() & -width) & ~0ull >> (64 - width);
  }
  __WL_METHOD int any(int vote) const { return ballot(vote) != 0; }
  __WL_METHOD int all(int vote) const { return ballot(!vote) == 0; }

 private:
  thread_group parent_;
};

class grid_group {
 public:
  __WL_METHOD unsigned num_blocks() const { return gridDim.x * gridDim.y * gridDim.z; }
  __WL_METHOD unsigned block_rank() const {
    return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __WL_METHOD unsigned size() const { return num_blocks() * __wl_threads_in_block(); }
  __WL_METHOD unsigned num_threads() const { return size(); }
  __WL_METHOD unsigned thread_rank() const {
    return block_rank() * __wl_threads_in_block() + __wl_rank_in_block();
  }
  __WL_METHOD bool is_valid() const { return true; }
  __device__ void sync() const __attribute__((unavailable("a grid-wide barrier needs a cooperative launch")));
};

__WL_INLINE thread_block this_thread_block() { return {}; }
__WL_INLINE grid_group this_grid() { return {}; }
__WL_INLINE thread_group tiled_partition(const thread_group&, unsigned width) { return {width, true}; }
template <unsigned width> __WL_INLINE thread_block_tile<width> tiled_partition(const thread_group& parent) {
  return thread_block_tile<width>(parent);
}

template <class Group> __WL_INLINE void sync(const Group& group) { group.sync(); }
template <class Group> __WL_INLINE unsigned group_size(const Group& group) { return group.size(); }
template <class Group> __WL_INLINE unsigned thread_rank(const Group& group) { return group.thread_rank(); }

template <class T> struct plus {
  __WL_METHOD T operator()(T a, T b) const { return a + b; }
};
template <class T> struct less {
  __WL_METHOD T operator()(T a, T b) const { return b < a ? b : a; }
};
template <class T> struct greater {
  __WL_METHOD T operator()(T a, T b) const { return a < b ? b : a; }
};

template <unsigned width, class Parent, class T, class Combine>
__WL_INLINE T reduce(const thread_block_tile<width, Parent>& tile, T value, Combine combine) {
  for (unsigned distance = width / 2; distance > 0; distance /= 2)
    value = combine(value, tile.shfl_xor(value, distance));
  return value;
}

}  // namespace cooperative_groups
