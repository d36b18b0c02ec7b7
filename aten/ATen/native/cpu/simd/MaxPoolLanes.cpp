// Max pooling with a plane in each lane, which fills the vectors however narrow the images are.
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/MaxPoolLanes.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/Stored-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class S>
void pool(const LanePooling& pooling) {
  using T = Widened<S>;
  using Place = hwy::MakeSigned<T>;  // As wide as the values, so that one mask picks both.
  const LanePooling p = pooling;     // A copy, which the stores cannot be changing.
  const auto [rows, columns] = p.windows;
  const int64_t skipped = p.first_line * columns.size;
  T* maxima = static_cast<T*>(p.maxima);
  int64_t* indices = p.indices;
  for (const Reach across : p.across) {
    const int64_t corner = p.down.first * columns.size + across.first;
    for (int64_t next = 0; next < p.planes; next += kLanes<T>) {
      // The last vector overlaps the one before it.
      const int64_t plane = std::min(next, p.planes - kLanes<T>);
      const S* pixels = static_cast<const S*>(p.pixels) + plane;

      // A window that holds nothing above the lowest value reports its first pixel.
      Vec<T> best = splat(-std::numeric_limits<T>::infinity());
      Vec<Place> place = splat<Place>(p.down.count > 0 && across.count > 0 ? corner : -1);
      int64_t start = corner;
      for (int64_t i = p.down.count; i > 0; --i, start += rows.dilation * columns.size) {
        for (int64_t j = across.count, pixel = start; j > 0; --j, pixel += columns.dilation) {
          const Vec<T> candidate = load_widened(pixels + (pixel - skipped) * p.planes);
          const auto wins = hn::Or(candidate > best, hn::IsNaN(candidate));
          best = hn::IfThenElse(wins, candidate, best);
          place = hn::IfThenElse(hn::RebindMask(Tag<Place>(), wins), splat<Place>(pixel), place);
        }
      }
      store(best, maxima + plane);
      Place places[kLanes<T>];
      store(place, places);
#pragma omp simd
      for (int64_t lane = 0; lane < kLanes<T>; ++lane) indices[plane + lane] = places[lane];
    }
    maxima += p.planes;
    indices += p.planes;
  }
}

}  // namespace

void run_max_pool(ScalarType dtype, const LanePooling& pooling) {
  if (dtype == kFloat || dtype == kDouble)
    return (dtype == kFloat ? pool<float> : pool<double>)(pooling);
  (dtype == kHalf ? pool<Half> : pool<BFloat16>)(pooling);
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
