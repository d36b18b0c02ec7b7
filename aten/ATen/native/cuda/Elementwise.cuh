/// \file
/// The one loop behind pointwise operators, fills, and most copies and casts.
///
/// A thread takes a Pack of neighbours along the plan's fastest dimension. Each operand decides for
/// itself whether that is one load, so a broadcast or sliced input does not slow the others.
///
/// In PyTorch: ATen/native/cuda/CUDALoops.cuh.
#pragma once

#include <ATen/LoopPlan.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {

/// Where a thread's pack starts in each operand, and how many elements are left in its row.
template <int kOperands>
struct PackPlace : Offsets<kOperands> {
  int64_t left;
};

/// Cuts each row of a plan into packs, of which the last may be short, and numbers them.
template <int kOperands>
struct PackIndexer {
  PackIndexer(const impl::LoopPlan& plan, int64_t pack_size)
      : size(pack_size),
        row_length(plan.shape[0]),
        in_a_row(divide_up(row_length, size)),
        count(plan.numel() / row_length * in_a_row.value),
        is_one_row(plan.shape.size() == 1),
        rows(IntArrayRef(plan.shape).slice(1)) {
    for (size_t k = 0; k < plan.operands.size(); ++k) {
      steps[k] = plan.operands[k].strides[0];
      rows.set_strides(static_cast<int>(k), IntArrayRef(plan.operands[k].strides).slice(1));
    }
  }

  __device__ PackPlace<kOperands> operator()(int64_t index) const {
    const int64_t column = (is_one_row ? index : in_a_row.take_from(index)) * size;
    PackPlace<kOperands> place{is_one_row ? Offsets<kOperands>{} : rows(index),
                               row_length - column};
    for (int k = 0; k < kOperands; ++k) place.of[k] += column * steps[k];
    return place;
  }

  int64_t size;
  int64_t row_length;
  Divisor in_a_row;
  int64_t count;
  bool is_one_row;
  Indexer<kOperands> rows;
  int64_t steps[kOperands] = {};  ///< Between the elements of a row.
};

/// An array of `T`, or if there is none, a number that stands for every element.
template <class T>
struct Input {
  const char* data = nullptr;
  Computed<T> constant = 0;

  template <int kCount>
  __device__ Pack<T, kCount> load(int64_t offset, int64_t stride, int64_t count) const {
    return data != nullptr ? Pack<T, kCount>::load(data + offset, stride, count)
                           : Pack<T, kCount>{};
  }
  __device__ Computed<T> value(T loaded) const {
    return data != nullptr ? cast<Computed<T>>(loaded) : constant;
  }
};

// [kernel]
template <class Out, int kCount, class Functor, class First, class Rest>
__global__ void __launch_bounds__(kBlockSize)
    elementwise_kernel(const __grid_constant__ PackIndexer<4> packs, Functor functor, char* out,
                       Input<First> a, Input<Rest> b, Input<Rest> c) {
  for (const int64_t index : grid_indices(packs.count)) {
    const PackPlace<4> place = packs(index);
    // All the loads start before any result is needed, so that their waits overlap.
    const auto as = a.template load<kCount>(place.of[1], packs.steps[1], place.left);
    const auto bs = b.template load<kCount>(place.of[2], packs.steps[2], place.left);
    const auto cs = c.template load<kCount>(place.of[3], packs.steps[3], place.left);
    Pack<Out, kCount> results;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      results.at[i] = cast<Out>(functor(a.value(as.at[i]), b.value(bs.at[i]), c.value(cs.at[i]),
                                        /*is_wanted=*/i < place.left));
    }
    results.store(out + place.of[0], packs.steps[0], place.left);
  }
}
// [kernel]

/// Writes `functor(a, b, c, is_wanted)` to the first operand of `plan`, which has elements. The
/// last argument is false for the padding of a short pack. Loads that the functor ignores compile
/// away.
template <class Out, class Functor, class First, class Rest = First>
void map_elements(const char* name, const impl::LoopPlan& plan, const Functor& functor,
                  Input<First> a, Input<Rest> b = {}, Input<Rest> c = {}) {
  constexpr int kCount = kPackBytes / std::max({sizeof(Out), sizeof(First), sizeof(Rest)});
  const PackIndexer<4> packs(plan, kCount);
  launch_threads(name, elementwise_kernel<Out, kCount, Functor, First, Rest>, packs.count, packs,
                 functor, plan.operands[0].data, a, b, c);
}

}  // namespace at::native::cuda
