/// \file
/// Threads of one block that work towards one result.
///
/// In PyTorch: ATen/native/cuda/block_reduce.cuh.
#pragma once

#include <ATen/native/cuda/Grid.cuh>
#include <cstring>

namespace at::native::cuda {

/// The `value` of the lane whose number differs from this one's by the bits of `gap`. All lanes of
/// the warp must call it.
template <class T>
__device__ T from_other_lane(const T& value, int gap) {
  using Word = std::conditional_t<sizeof(T) % 8 == 0, unsigned long long, unsigned>;
  constexpr size_t kWordBytes = sizeof(Word);
  static_assert(sizeof(T) % kWordBytes == 0);
  Word words[sizeof(T) / kWordBytes];
  memcpy(words, &value, sizeof(T));
  for (Word& word : words) word = __shfl_xor_sync(0xFFFFFFFF, word, gap);
  T result;
  memcpy(&result, words, sizeof(T));
  return result;
}

/// How a block is divided into teams. Both numbers are powers of two. Either the members of a team
/// are neighbours, or the teams are: whichever makes a warp read neighbouring elements.
struct Teams {
  int size;
  int spacing;  ///< Between members: 1, or the count of teams.

  __host__ __device__ int count() const { return kBlockSize / size; }
  __device__ int team() const { return spacing == 1 ? threadIdx.x / size : threadIdx.x % spacing; }
  __device__ int member() const { return threadIdx.x / spacing % size; }

  /// Merges the totals of a team, and gives the result to each member. The whole block must call
  /// it.
  template <class Job, class Total>
  __device__ Total merge(const Job& job, Total total) const {
    // Within a warp, lanes read each other's registers. Each round halves the distinct totals.
    const int span = size * spacing;
    for (int gap = spacing; gap < span && gap < kWarpSize; gap *= 2) {
      total = job.merge(total, from_other_lane(total, gap));
    }
    if (span <= kWarpSize || size == 1) return total;

    // Between warps, they go through shared memory.
    __shared__ Total totals[kBlockSize];
    totals[threadIdx.x] = total;
    __syncthreads();
    const int step = spacing > kWarpSize ? spacing : kWarpSize;
    const int first = threadIdx.x / span * span + threadIdx.x % step;
    total = totals[first];
    for (int at = step; at < span; at += step) total = job.merge(total, totals[first + at]);
    __syncthreads();  // Nobody may write the next totals until all have read these.
    return total;
  }
};

}  // namespace at::native::cuda
