/// \file
/// Maps an index to an offset in an array, and cuts a range of indices into pieces.
#pragma once

#include <ATen/native/stubs/Windows.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>

namespace at::native::cpu {

/// Where each value of an index leads in an array. The index may stand for up to three dimensions.
class Walk {
 public:
  /// One of those dimensions. The stride is in elements.
  struct Level {
    int64_t size;
    int64_t stride;
  };

  /// One dimension, of any size.
  Walk(int64_t stride) : levels_{{INT64_MAX, stride}} {}
  /// Several, the outermost first.
  Walk(std::initializer_list<Level> levels);

  int64_t offset(int64_t index) const;
  /// Writes the offsets of `count` values from `first`.
  void list(int64_t* offsets, int64_t first, int64_t count) const;
  /// The distance between neighbours in a run.
  int64_t stride() const { return levels_[0].stride; }
  /// How many values from `index` on are in its run.
  int64_t run_from(int64_t index) const {
    return count_ == 1 ? INT64_MAX : levels_[0].size - index % levels_[0].size;
  }
  /// Whether every offset is even.
  bool is_even() const;
  /// If each even value leads to a word of two elements, and the next value to that word's second:
  /// the walk over those words.
  std::optional<Walk> by_words() const;

 private:
  Level levels_[3];  // The innermost first.
  int count_ = 1;
};

/// Calls `visit(piece)` for the pieces of `whole` that are `length` long, or less at its end.
template <class Visit>
void in_pieces(Interval whole, int64_t length, Visit visit) {
  for (int64_t begin = whole.begin; begin < whole.end; begin += length) {
    visit(Interval{begin, std::min(whole.end, begin + length)});
  }
}

/// Calls `visit(run)` for the pieces of `whole` along which `walk` keeps its stride.
template <class Visit>
void in_runs(Interval whole, const Walk& walk, Visit visit) {
  while (whole.length() > 0) {
    const Interval run{whole.begin,
                       whole.begin + std::min(whole.length(), walk.run_from(whole.begin))};
    visit(run);
    whole.begin = run.end;
  }
}

}  // namespace at::native::cpu
