/// \file
/// The one loop behind pointwise operators, fills, casts and most copies.
///
/// A thread takes *packs* of neighbours along the plan's fastest dimension. The functor, the
/// dtypes, the size of a pack and the number of dimensions are all known when this is compiled, by
/// nvcc in Pointwise.cu or later by NVRTC. So a kernel tests nothing but where its loop ends. See
/// \ref book_nvrtc.
///
/// In PyTorch: ATen/native/cuda/CUDALoops.cuh, and the templates in jit_utils.cpp.
#pragma once

#include <ATen/native/cuda/jit/Call.cuh>
#include <ATen/native/cuda/jit/Operand.cuh>

namespace at::native::cuda::jit {

/// A Call, with the Operand of its result and of each input.
template <class TheCall, class Result, class First, class Second = Operand<Access::Unused>,
          class Third = Operand<Access::Unused>>
struct Step : TheCall {
  using Out = Result;
  using A = First;
  using B = Second;
  using C = Third;
};

template <class Index>
struct ByteOffsets {
  Index of[kOperands];
};

/// Where element `index` of the loop lies in each operand.
template <class Index>
__device__ ByteOffsets<Index> locate(const Dimension* dims, int rank, Index index) {
  ByteOffsets<Index> offsets{};
#pragma unroll
  for (int d = 0; d < rank; ++d) {
    Index rest = 0;
    if (d < rank - 1) {
      // A GPU has no instruction that divides. Times a 32-bit index, the excess in the reciprocal
      // never carries.
      rest = sizeof(Index) == 4 ? __umul64hi(dims[d].reciprocal, static_cast<uint32_t>(index))
                                : index / dims[d].size;
    }
    const Index position = index - rest * static_cast<Index>(dims[d].size);
    for (int k = 0; k < kOperands; ++k) {
      offsets.of[k] += position * static_cast<Index>(dims[d].strides[k]);
    }
    index = rest;
  }
  return offsets;
}

/// Computes up to `kPacks` packs of `kCount` elements: the one at `first`, and others a block's
/// width of packs further on, as far as `end`.
template <class S, int kCount, int kPacks, class Index>
__device__ void map_packs(const Slot* slots, const Constants& constants, const Dimension* dims,
                          int rank, Index first, Index end) {
  using T = typename S::Computed;
  typename S::A::template Loaded<kCount> as[kPacks];
  typename S::B::template Loaded<kCount> bs[kPacks];
  typename S::C::template Loaded<kCount> cs[kPacks];
  Index places[kPacks];
  // All the loads start before any result is needed, so that their waits overlap.
#pragma unroll
  for (int p = 0; p < kPacks; ++p) {
    const Index index = first + p * kMapThreads * kCount;
    if (index >= end) continue;
    const ByteOffsets<Index> offsets = locate(dims, rank, index);
    places[p] = offsets.of[0];
    as[p] = S::A::template load<kCount>(slots[1], offsets.of[1]);
    bs[p] = S::B::template load<kCount>(slots[2], offsets.of[2]);
    cs[p] = S::C::template load<kCount>(slots[3], offsets.of[3]);
  }
#pragma unroll
  for (int p = 0; p < kPacks; ++p) {
    if (first + p * kMapThreads * kCount >= end) continue;
    Values<decltype(S::apply(constants, T(), T(), T())), kCount> results;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      results.at[i] = S::apply(constants, S::A::template value<T, kCount>(slots[1], as[p], i),
                               S::B::template value<T, kCount>(slots[2], bs[p], i),
                               S::C::template value<T, kCount>(slots[3], cs[p], i));
    }
    S::Out::store(slots[0], places[p], results);
  }
}

/// One thread's share of a loop. If that has several dimensions, its rows are whole packs.
template <class S, int kCount, class Index>
__device__ void map_tensor(const Operands& operands, const Constants& constants,
                           const Dimension* dims, int rank, unsigned block, unsigned thread) {
  const auto count = static_cast<Index>(operands.count);
  const Index packed = count & -Index{kCount};
  const auto lane = static_cast<Index>(thread);
  const Index first = static_cast<Index>(block) * elements_per_block(kCount) + lane * kCount;
  map_packs<S, kCount, packs_per_thread(kCount)>(operands.slots, constants, dims, rank, first,
                                                 packed);
  // The elements that fill no pack go one to a thread.
  if (kCount > 1 && rank == 1 && block == 0)
    map_packs<S, 1, 1>(operands.slots, constants, dims, rank, packed + lane, count);
}

// [list]
/// One thread's share of several loops.
template <class S, int kCount>
__device__ void map_list(const OperandsList& list, const Constants& constants, const Dimension* row,
                         unsigned block, unsigned thread) {
  const int owner = list.runs.owner_of(block);
  map_tensor<S, kCount, int64_t>(list.operands[owner], constants, row, 1,
                                 block - list.runs.firsts[owner], thread);
}
// [list]

}  // namespace at::native::cuda::jit
