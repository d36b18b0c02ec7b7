/// \file
/// Schedules a reduction over a plan whose reduced dimensions come first.
///
/// If the input is densest along a reduced dimension, each result folds rows. If it is densest
/// along a kept one, neighbouring results advance together, as the columns of a block. Either way
/// memory is read forwards. Terms that have gaps, or another dtype, pass through a tile.
///
/// The terms of a long reduction are folded in parts: see Note [Parts follow the problem]. Threads
/// divide the results, or if there are more parts than results, the parts.
///
/// In PyTorch: ATen/native/cpu/Reduce.h and ATen/native/TensorIteratorReduce.cpp.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <cmath>

namespace at::native::cpu {

/// The value of a real total. Once a sum is infinite, its rounding error is NaN, and means nothing.
inline double real_value(const simd::Partial& total) {
  return total.lost != 0 && std::isfinite(total.real) ? total.real + total.lost : total.real;
}

class ReduceLoop {
 public:
  /// Neighbouring results, at most simd::kMostColumns, which are worked out before any is written.
  struct Group {
    char* data;     ///< The first term of the first of them.
    int64_t first;  ///< Its number among all results.
    int64_t count;
  };

  /// Some terms of each of `width` results, in a tile.
  struct Terms {
    void* data;
    int64_t first;  ///< The number of the first of these results within its group.
    int64_t width;
    int64_t length;
    bool by_columns;  ///< Whether the tile is `[length, width]`, and not `[width, length]`.
  };
  using Map = function_ref<void(const Terms&)>;

  struct Fold {
    const simd::ReduceKernel& kernel;
    const Map* map = nullptr;  ///< Changes the terms before they are folded.
    /// The same fold for 16-bit terms as they are stored, which spares contiguous ones the tile.
    const simd::ReduceKernel* narrow = nullptr;
  };

  /// `grain` is how many terms repay another thread.
  ReduceLoop(const impl::LoopPlan& plan, Conversion conversion,
             int64_t grain = internal::GRAIN_SIZE);

  /// How many elements make one result.
  int64_t terms() const { return terms_; }
  /// Whether the terms are so few that carrying a Partial would cost more than folding them.
  bool has_few_rows() const { return has_few_rows_; }

  void for_each_group(function_ref<void(const Group&)> body) const;
  /// Writes a total for each result of the group.
  void fold(simd::Partial* totals, const Group& group, const Fold& how) const;
  /// The same, as an array of the computed dtype. That is real, unless has_few_rows().
  void fold_rounded(void* values, const Group& group, const Fold& how) const;
  /// Where the group's results lie in the output that has this number, as one row.
  Tile results(const Group& group, size_t output) const {
    const impl::LoopOperand& out = plan_.operands[output];
    return {out.data + plan_.offset_of(out, group.first, first_kept_),
            columns_ > 1 ? out.strides[first_kept_] : 0, 0, group.count, 1};
  }

 private:
  // The kernel that can fold terms where they lie, `stride` bytes apart. Null if they need a tile.
  const simd::ReduceKernel* kernel_in_place(const Fold& how, int64_t stride) const {
    if (how.map != nullptr || stride != static_cast<int64_t>(elementSize(input_.dtype)))
      return nullptr;
    return conversion_.loads_as_is() ? &how.kernel : how.narrow;
  }
  void load(TileBuffer& buffer, const char* data, Terms terms, const Fold& how) const;
  void fold_range(simd::Partial* totals, const Group& group, const Fold& how, int64_t begin,
                  int64_t end) const;
  void fold_whole_rows(simd::Partial* totals, const Group& group, const Fold& how) const;
  void fold_runs(simd::Partial* totals, const Group& part, const Fold& how, int64_t begin,
                 int64_t end) const;
  void fold_in_parts(simd::Partial* totals, const Group& group, const Fold& how) const;

  const impl::LoopPlan& plan_;
  const impl::LoopOperand& input_;
  Conversion conversion_;
  int64_t bytes_;  // Of an element in the computed dtype.
  int64_t grain_;
  size_t first_kept_ = 0;
  int64_t terms_ = 1;
  int64_t run_length_ = 1;  // How many of the terms lie along the first dimension.
  int64_t term_stride_ = 0;
  int64_t columns_ = 1;  // How many results lie along the first kept dimension.
  int64_t column_stride_ = 0;
  int64_t group_;          // How many results make a group.
  int64_t groups_;         // How many groups there are.
  int64_t parts_;          // How many parts the terms of each result are folded in.
  int64_t tile_rows_ = 0;  // How many terms of each column a tile takes.
  bool by_columns_;
  bool shares_terms_;  // Whether threads split the parts of each group, and not the groups.
  bool has_few_rows_;
};

}  // namespace at::native::cpu
