// Schedules a reduction over a plan whose reduced dimensions come first.
//
// If the input is densest along a reduced dimension, each result folds rows. If it is densest along
// a kept one, neighbouring results advance together, as the columns of a block. Either way memory
// is read forwards.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <cmath>

namespace at::native::cpu {
namespace {

using simd::Partial;

ScalarType compute_dtype(Reduce reduction, ScalarType dtype) {
  if (isFloatingType(dtype)) return dtype == kDouble ? kDouble : kFloat;
  const bool stays_in_range = reduction == Reduce::Max || reduction == Reduce::Min;
  return stays_in_range && (dtype == kBool || dtype == kByte) ? kByte : kLong;
}

class ReduceLoop {
 public:
  ReduceLoop(Reduce reduction, const impl::LoopPlan& plan)
      : plan_(plan),
        input_(plan.operands.back()),
        reduction_(reduction),
        conversion_{input_.dtype, plan.operands[0].dtype,
                    compute_dtype(reduction, plan.operands[0].dtype)},
        kernel_(simd::reduce_kernel(reduction, conversion_.computed)) {
    while (first_kept_ < plan.shape.size() && plan.operands[0].strides[first_kept_] == 0) {
      terms_ *= plan.shape[first_kept_++];
    }
    if (first_kept_ > 0) {
      run_length_ = plan.shape[0];
      term_stride_ = input_.strides[0];
    }
    if (first_kept_ < plan.shape.size()) {
      columns_ = plan.shape[first_kept_];
      column_stride_ = input_.strides[first_kept_];
    }
    by_columns_ =
        columns_ > 1 && (run_length_ < 16 || (columns_ >= 8 && column_stride_ < term_stride_));
    if (by_columns_) {
      const int64_t groups = (columns_ + simd::kMostColumns - 1) / simd::kMostColumns;
      group_ = divup(columns_, groups);
    } else {
      group_ =
          std::clamp<int64_t>(internal::GRAIN_SIZE / terms_, 1, std::min<int64_t>(columns_, 64));
    }

    // With a few contiguous rows, carrying a total for each column would cost more than the fold.
    const auto bytes = static_cast<int64_t>(elementSize(conversion_.computed));
    folds_straight_ = by_columns_ && terms_ == run_length_ && terms_ <= simd::kFewRows &&
                      kernel_.few_rows != nullptr && reduction != Reduce::Mean &&
                      conversion_.stores_as_is() && column_stride_ == bytes &&
                      plan.operands[0].strides[first_kept_] == bytes;
  }

  void run() const {
    const int64_t groups_across = divup(columns_, group_);
    const int64_t groups = plan_.numel() / terms_ / columns_ * groups_across;
    const bool shares_terms = groups < 4 * get_num_threads() && groups % get_num_threads() != 0 &&
                              terms_ * group_ > internal::GRAIN_SIZE;
    const int64_t grain = shares_terms ? groups : 1 + internal::GRAIN_SIZE / (terms_ * group_);
    parallel_for(0, groups, grain, [&](int64_t begin, int64_t end) {
      Partial totals[simd::kMostColumns];
      for (int64_t index = begin; index < end; ++index) {
        const int64_t column = index % groups_across * group_;
        const int64_t first = index / groups_across * columns_ + column;
        const int64_t count = std::min(group_, columns_ - column);
        char* data = input_.data + plan_.offset_of(input_, first, first_kept_);
        if (folds_straight_ && !shares_terms) {
          const impl::LoopOperand& out = plan_.operands[0];
          kernel_.few_rows(out.data + plan_.offset_of(out, first, first_kept_), data, count, terms_,
                           term_stride_);
          continue;
        }
        if (shares_terms) {
          fold_in_parallel(totals, data, count);
        } else {
          fold(totals, data, count, 0, terms_);
        }
        write(totals, first, count);
      }
    });
  }

 private:
  // Folds the terms `[begin, end)` of `count` neighbouring results.
  void fold(Partial* totals, char* data, int64_t count, int64_t begin, int64_t end) const {
    std::fill_n(totals, count, kernel_.identity);
    const auto stored_bytes = static_cast<int64_t>(elementSize(conversion_.stored));
    const bool in_place =
        conversion_.loads_as_is() &&
        (by_columns_ && count > 1 ? column_stride_ : term_stride_) == stored_bytes;
    if (!by_columns_ && count > 1) {
      for (int64_t i = 0; i < count; ++i, data += column_stride_) {
        if (in_place && end <= run_length_) {
          kernel_.row(totals[i], data + begin * stored_bytes, end - begin, begin);
        } else {
          fold(totals + i, data, 1, begin, end);
        }
      }
      return;
    }
    TileBuffer buffer;
    while (begin < end) {
      int64_t length = std::min(end - begin, run_length_ - begin % run_length_);
      char* terms = data + plan_.offset_of(input_, begin, 0);
      int64_t stride = term_stride_;
      if (!in_place) {
        length = std::min(length, kTileElements / count);
        load_tile(buffer,
                  count > 1 ? Tile{terms, column_stride_, term_stride_, count, length}
                            : Tile{terms, term_stride_, 0, length, 1},
                  conversion_);
        terms = buffer.bytes;
        stride = count * static_cast<int64_t>(elementSize(conversion_.computed));
      }
      if (count > 1) {
        kernel_.columns(totals, terms, count, length, stride, begin);
      } else {
        kernel_.row(totals[0], terms, length, begin);
      }
      begin += length;
    }
  }

  // With fewer results than threads, each thread takes a part of the terms.
  void fold_in_parallel(Partial* totals, char* data, int64_t count) const {
    const int64_t parts = get_num_threads();
    const int64_t length = divup(terms_, parts);
    std::vector<Partial> partials(static_cast<size_t>(parts * count));
    parallel_for(0, parts, 1, [&](int64_t begin, int64_t end) {
      Partial
          own[simd::kMostColumns];  // Threads would fight over the cache lines of a shared array.
      for (int64_t part = begin; part < end; ++part) {
        fold(own, data, count, part * length, std::min(terms_, (part + 1) * length));
        std::copy_n(own, count, &partials[part * count]);
      }
    });
    std::fill_n(totals, count, kernel_.identity);
    for (int64_t i = 0; i < parts * count; ++i) kernel_.merge(totals[i % count], partials[i]);
  }

  template <class T, class Value>
  void write_each(const impl::LoopOperand& out, int64_t first, int64_t count, Value value) const {
    char* data = out.data + plan_.offset_of(out, first, first_kept_);
    const int64_t stride = count > 1 ? out.strides[first_kept_] : 0;
    for (int64_t i = 0; i < count; ++i) *reinterpret_cast<T*>(data + i * stride) = value(i);
  }

  void write(const Partial* totals, int64_t first, int64_t count) const {
    const auto divisor = static_cast<double>(reduction_ == Reduce::Mean ? terms_ : 1);
    c10::impl::visit_dtype(conversion_.via, [&]<class T>() {
      write_each<T>(plan_.operands[0], first, count, [&](int64_t i) {
        const Partial& total = totals[i];
        if constexpr (std::is_integral_v<T>) {
          return convert<T>(total.integer);
        } else {
          // Once a sum is infinite, its rounding error is NaN, and means nothing.
          const bool has_error = total.lost != 0 && std::isfinite(total.real);
          return convert<T>((has_error ? total.real + total.lost : total.real) / divisor);
        }
      });
    });
    if (reduction_ == Reduce::ArgMax || reduction_ == Reduce::ArgMin) {
      write_each<int64_t>(plan_.operands[1], first, count,
                          [&](int64_t i) { return totals[i].index; });
    }
  }

  const impl::LoopPlan& plan_;
  const impl::LoopOperand& input_;
  Reduce reduction_;
  Conversion conversion_;
  const simd::ReduceKernel& kernel_;
  size_t first_kept_ = 0;
  int64_t terms_ = 1;       // How many elements make one result.
  int64_t run_length_ = 1;  // How many of them lie along the first dimension.
  int64_t term_stride_ = 0;
  int64_t columns_ = 1;  // How many results lie along the first kept dimension.
  int64_t column_stride_ = 0;
  bool by_columns_;
  int64_t group_;  // How many results are worked out before any is written.
  bool folds_straight_;
};

}  // namespace

void reduce_kernel(Reduce reduction, const impl::LoopPlan& plan) {
  ReduceLoop(reduction, plan).run();
}

}  // namespace at::native::cpu
