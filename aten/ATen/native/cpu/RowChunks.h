/// \file
/// Hands the left factor of a contraction to the innermost loop, a chunk of rows at a time.
///
/// The loop takes an offset for each row and each step, so it can mostly read the factor where it
/// lies. A chunk is copied only if it must be widened or paired, or would suit the cache badly.
#pragma once

#include <ATen/Dispatch.h>
#include <ATen/native/cpu/Walk.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {

/// The most steps in one call of the innermost loop.
inline constexpr int64_t kMostSteps = 512;
/// The most rows. It is a multiple of the rows of every block of sums.
inline constexpr int64_t kChunkRows = 48;

/// For a factor that is stored as `S`.
template <class S>
class RowChunks {
 public:
  using T = opmath_type<S>;

  /// With `pairs`, a step is a word of two terms. See Note [Pairs].
  RowChunks(const S* a, const Walk& rows, const Walk& steps, const simd::PairKernels* pairs)
      : a_(a), rows_(rows), steps_(steps), pairs_(pairs) {}

  /// How many `T`s the copy of a chunk may take.
  static int64_t room_for(int64_t steps);

  /// Says which terms the next chunks are to have.
  void take_terms(Interval terms);
  /// Sets all that `product` says of the left factor, which holds until the next call. `is_reused`
  /// says whether the chunk will meet several vectors of columns.
  void present(simd::PanelProduct<T>& product, Interval chunk, bool is_reused, T* room);

 private:
  bool should_gather(Interval chunk) const;
  void gather(simd::PanelProduct<T>& product, T* room);
  void pair(simd::PanelProduct<T>& product, Interval chunk, T* room);
  void widen(simd::PanelProduct<T>& product, Interval chunk, T* room);

  const S* a_;
  const Walk& rows_;
  const Walk& steps_;
  const simd::PairKernels* pairs_;
  Interval terms_{};
  bool lies_in_words_ = false;
  int64_t row_offsets_[kChunkRows];
  int64_t step_offsets_[kMostSteps];
  int64_t copied_steps_[kMostSteps];
};

}  // namespace at::native::cpu
