#include <ATen/native/cpu/simd/DepthwiseLanes.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/DepthwiseLanes.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <bool kIsPartial, class T>
HWY_INLINE Vec<T> load_channels(const T* in, int64_t count) {
  return kIsPartial ? load_some(in, count, T{0}) : load(in);
}

// Does `kCount` vectors of channels from `first`, or with `kIsPartial` the channels that are left.
// Several sums advance together, since each addition must wait for the one before it.
template <int kCount, bool kIsPartial, class T>
void correlate_vectors(const LaneCorrelation<T>& correlation, int64_t first) {
  const LaneCorrelation<T> p = correlation;  // A copy, which the stores cannot be changing.
  const int64_t left = p.channels - first;
  const int64_t pixel_down = p.rows.pixel_step * p.pixels.row;
  const int64_t factor_down = p.rows.factor_step * p.factors.row;
  const int64_t pixel_across = p.columns.pixel_step * p.pixels.column;
  const int64_t factor_across = p.columns.factor_step * p.factors.column;
  for (int64_t y = 0; y < std::ssize(p.rows.overlaps); ++y) {
    const Overlap down = p.rows.overlaps[y];
    const int64_t pixel_line = (down.pixel - p.pixels.top) * p.pixels.row + first;
    const int64_t factor_line = (down.factor - p.factors.top) * p.factors.row + first;
    const T* start = p.start.at(y, 0) + first;
    T* out = p.out.at(y, 0) + first;
    for (const Overlap across : p.columns.overlaps) {
      Vec<T> sums[kCount];
#pragma GCC unroll 4
      for (Vec<T>& sum : sums) sum = splat(T{0});
      int64_t pixel_row = pixel_line + across.pixel * p.pixels.column;
      int64_t factor_row = factor_line + across.factor * p.factors.column;
      for (int64_t i = down.count; i > 0; --i, pixel_row += pixel_down, factor_row += factor_down) {
        for (int64_t j = across.count, pixel = pixel_row, factor = factor_row; j > 0;
             --j, pixel += pixel_across, factor += factor_across) {
#pragma GCC unroll 4
          for (int64_t k = 0; k < kCount; ++k) {
            sums[k] = hn::MulAdd(
                load_channels<kIsPartial>(p.pixels.data + pixel + k * kLanes<T>, left),
                load_channels<kIsPartial>(p.factors.data + factor + k * kLanes<T>, left), sums[k]);
          }
        }
      }
#pragma GCC unroll 4
      for (int64_t k = 0; k < kCount; ++k) {
        const Vec<T> total = sums[k] + load_channels<kIsPartial>(start + k * kLanes<T>, left);
        kIsPartial ? store_some(total, out, left) : store(total, out + k * kLanes<T>);
      }
      start += p.start.column;
      out += p.out.column;
    }
  }
}

template <class T>
void correlate(const LaneCorrelation<T>& p) {
  int64_t first = 0;
  for (; first + 4 * kLanes<T> <= p.channels; first += 4 * kLanes<T>)
    correlate_vectors<4, false>(p, first);
  for (; first + 2 * kLanes<T> <= p.channels; first += 2 * kLanes<T>)
    correlate_vectors<2, false>(p, first);
  for (; first + kLanes<T> <= p.channels; first += kLanes<T>) correlate_vectors<1, false>(p, first);
  if (first < p.channels) correlate_vectors<1, true>(p, first);
}

}  // namespace

void correlate_floats(const LaneCorrelation<float>& p) { correlate(p); }
void correlate_doubles(const LaneCorrelation<double>& p) { correlate(p); }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(correlate_floats);
HWY_EXPORT(correlate_doubles);

void correlate_lanes(const LaneCorrelation<float>& correlation) {
  HWY_DYNAMIC_DISPATCH(correlate_floats)(correlation);
}

void correlate_lanes(const LaneCorrelation<double>& correlation) {
  HWY_DYNAMIC_DISPATCH(correlate_doubles)(correlation);
}

}  // namespace at::native::simd
#endif
