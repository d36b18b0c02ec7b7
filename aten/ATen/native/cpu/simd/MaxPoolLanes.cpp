// Max pooling with a plane in each lane, which fills the vectors however narrow the images are.
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/MaxPoolLanes.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class T>
void pool(const LanePooling& p) {
  using Place = hwy::MakeSigned<T>;  // As wide as the values, so that one mask picks both.
  const auto [rows, columns] = p.windows;
  const T* pixels = static_cast<const T*>(p.pixels);
  const int64_t skipped = p.first_line * columns.size;
  const Interval* const column_taps = p.column_taps;
  T* maxima = static_cast<T*>(p.maxima);
  int64_t* indices = p.indices;
  for (int64_t y = p.rows.begin; y < p.rows.end; ++y) {
    const Interval down = rows.taps_inside(y);
    const int64_t top = rows.coordinate(y, down.begin) * columns.size;
    for (int64_t x = 0; x < columns.positions; ++x, maxima += kLanes<T>, indices += kLanes<T>) {
      // A window that holds nothing above the lowest value reports its first pixel.
      const Interval across = column_taps[x];
      int64_t start = top + columns.coordinate(x, across.begin);
      Vec<T> best = splat(-std::numeric_limits<T>::infinity());
      Vec<Place> place = splat<Place>(down.length() > 0 && across.length() > 0 ? start : -1);
      for (int64_t i = down.length(); i > 0; --i, start += rows.dilation * columns.size) {
        for (int64_t j = across.length(), pixel = start; j > 0; --j, pixel += columns.dilation) {
          const Vec<T> candidate = load(pixels + (pixel - skipped) * kLanes<T>);
          const auto wins = hn::Or(candidate > best, hn::IsNaN(candidate));
          best = hn::IfThenElse(wins, candidate, best);
          place = hn::IfThenElse(hn::RebindMask(Tag<Place>(), wins), splat<Place>(pixel), place);
        }
      }
      store(best, maxima);
      Place places[kLanes<T>];
      store(place, places);
#pragma omp simd
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) indices[lane] = places[lane];
    }
  }
}

}  // namespace

void run_max_pool(ScalarType dtype, const LanePooling& pooling) {
  (dtype == kFloat ? pool<float> : pool<double>)(pooling);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(run_max_pool);

void max_pool_lanes(ScalarType dtype, const LanePooling& pooling) {
  HWY_DYNAMIC_DISPATCH(run_max_pool)(dtype, pooling);
}

}  // namespace at::native::simd
#endif
