#include <ATen/native/cpu/simd/ScoreTiles.h>

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ScoreTiles.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/SoftmaxSteps-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class T>
constexpr T kHidden = -std::numeric_limits<T>::infinity();

// Masks the vector of queries at `column`, and returns how many keys any of them sees.
template <class T>
HWY_INLINE int64_t apply_masks(const ScoreTile<T>& tile, int64_t column) {
  const int64_t seen_by_all = std::clamp<int64_t>(column + tile.diagonal + 1, 0, tile.keys);
  const int64_t seen = std::clamp<int64_t>(column + tile.diagonal + kLanes<T>, 0, tile.keys);
  for (int64_t at = column; tile.mask != nullptr && at < seen * tile.width; at += tile.width) {
    store(load(tile.scores + at) + load(tile.mask + at), tile.scores + at);
  }
  for (int64_t key = seen_by_all; key < seen; ++key) {
    T* scores = tile.scores + key * tile.width + column;
    const auto too_early = hn::FirstN(Tag<T>(), static_cast<size_t>(key - tile.diagonal - column));
    store(hn::IfThenElse(too_early, splat(kHidden<T>), load(scores)), scores);
  }
  return seen;
}

// [weigh]
template <class T>
void weigh(const ScoreTile<T>& tile, const RunningSoftmax<T>& state) {
  const int64_t width = tile.width;
  for (int64_t column = 0; column < width; column += kLanes<T>) {
    const int64_t seen = apply_masks(tile, column);
    T* scores = tile.scores + column;

    // The maximum may drop a NaN, which still reaches the total through its exponential.
    const Vec<T> earlier = load(state.largest + column);
    Vec<T> largest = earlier;
    for (int64_t key = 0; key < seen; ++key) largest = hn::Max(largest, load(scores + key * width));
    store(largest, state.largest + column);
    const Vec<T> shift = hn::IfThenZeroElse(largest == splat(kHidden<T>), largest);

    Vec<T> total = splat(T{0});
    for (int64_t key = 0; key < seen; ++key) {
      const Vec<T> weight = exp(load(scores + key * width) - shift);
      store(weight, scores + key * width);
      total = total + weight;
    }
    for (int64_t key = seen; key < tile.keys; ++key) store(splat(T{0}), scores + key * width);

    const Vec<T> shrink = exp(earlier - shift);
    store(hn::MulAdd(load(state.total + column), shrink, total), state.total + column);
    T* output = state.outputs + column;
    for (int64_t i = state.features; i > 0; --i, output += width)
      store(load(output) * shrink, output);
  }
}
// [weigh]

template <class T>
void differentiate(const ScoreTile<T>& tile, T* slopes, const T* logsumexp, const T* means) {
  const int64_t width = tile.width;
  const int64_t end = tile.keys * width;
  T* const scores = tile.scores;
  for (int64_t column = 0; column < width; column += kLanes<T>) {
    const int64_t seen = apply_masks(tile, column) * width;
    const Vec<T> shift = load(logsumexp + column);
    const Vec<T> mean = load(means + column);
    int64_t at = column;
    for (; at < seen; at += width) {
      const Vec<T> weight = exp(load(scores + at) - shift);
      store(weight, scores + at);
      store((load(slopes + at) - mean) * weight, slopes + at);
    }
    for (; at < end; at += width) {
      store(splat(T{0}), scores + at);
      store(splat(T{0}), slopes + at);
    }
  }
}

template <class T>
void scale_columns(T* matrix, const T* factors, int64_t rows, int64_t width) {
  for (int64_t column = 0; column < width; column += kLanes<T>) {
    const Vec<T> factor = load(factors + column);
    for (int64_t at = column; at < rows * width; at += width)
      store(load(matrix + at) * factor, matrix + at);
  }
}

template <class T>
void dot_columns(T* sums, const T* a, const T* b, int64_t rows, int64_t width) {
  for (int64_t column = 0; column < width; column += kLanes<T>) {
    Vec<T> sum = splat(T{0});
    for (int64_t at = column; at < rows * width; at += width)
      sum = hn::MulAdd(load(a + at), load(b + at), sum);
    store(sum, sums + column);
  }
}

template <class T>
T weigh_row(T* row, int64_t count) {
  const T largest = largest_of(row, count);
  const T shift = largest == kHidden<T> ? 0 : largest;
  const T total = exponentiate(row, row, shift, count);
  if (total == 0) return 0;
  map_vectors(row, count, ScaleAndShift<T>{0, 1 / total, 0}, row);
  return shift + std::log(total);
}

template <class T>
constexpr ScoreKernels<T> kScoreKernels = {weigh<T>, differentiate<T>, scale_columns<T>,
                                           dot_columns<T>, weigh_row<T>};

}  // namespace

const ScoreKernels<float>* float_scores() { return &kScoreKernels<float>; }
const ScoreKernels<double>* double_scores() { return &kScoreKernels<double>; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(float_scores);
HWY_EXPORT(double_scores);

template <>
const ScoreKernels<float>& score_kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_scores)();
}

template <>
const ScoreKernels<double>& score_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_scores)();
}

}  // namespace at::native::simd
#endif
