// The sums and maps that normalisation is made of.
//
// Sums are kept in doubles and taken about a centre near the mean, so that neither a long row nor a
// large mean costs precision.
#include <ATen/native/cpu/simd/NetworkRows.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/StatisticsRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

HWY_INLINE Vec<double> load_doubles(const double* in) { return hn::LoadU(Tag<double>(), in); }
HWY_INLINE Vec<double> load_doubles(const float* in) {
  return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<float, Tag<double>>(), in));
}

struct VectorSums {
  Vec<double> plain;
  Vec<double> product;

  template <class T>
  HWY_INLINE void add(const T* x, const T* g, int64_t index, Vec<double> centre) {
    const Vec<double> centred = load_doubles(x + index) - centre;
    const Vec<double> factor = g != nullptr ? load_doubles(g + index) : centred;
    plain = plain + factor;
    product = hn::MulAdd(factor, centred, product);
  }
};

// Unlike a variance, a gradient's sums are not subtracted from each other afterwards. So a few
// terms at a time can be added as floats, of which a vector holds twice as many.
HWY_INLINE CentredSums sum_gradient_row(const float* x, const float* g, float centre,
                                        int64_t count) {
  constexpr int64_t kStep = kLanes<float>;
  CentredSums sums;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + 32 * kStep);
    const int64_t odd = (end - i) % kStep;
    Vec<float> plain = load_some(g + i, odd, 0.0F);
    Vec<float> product = plain * (load_some(x + i, odd, centre) - splat(centre));
    for (i += odd; i < end; i += kStep) {
      plain = plain + load(g + i);
      product = hn::MulAdd(load(g + i), load(x + i) - splat(centre), product);
    }
    sums = {sums.plain + sum_of_lanes(plain), sums.product + sum_of_lanes(product)};
  }
  return sums;
}

template <class T>
CentredSums sum_row(const T* x, const T* g, T centre, int64_t count) {
  if constexpr (std::is_same_v<T, float> && kLanes<T> > 1) {
    if (g != nullptr) return sum_gradient_row(x, g, centre, count);
  }
  // Two sets of sums, so that an addition need not wait for the one before.
  VectorSums even{splat(0.0), splat(0.0)};
  VectorSums odd = even;
  int64_t i = 0;
  for (; i + 2 * kLanes<double> <= count; i += 2 * kLanes<double>) {
    even.add(x, g, i, splat<double>(centre));
    odd.add(x, g, i + kLanes<double>, splat<double>(centre));
  }
  CentredSums sums{sum_of_lanes(even.plain + odd.plain), sum_of_lanes(even.product + odd.product)};
  for (; i < count; ++i) {
    const double centred = double{x[i]} - centre;
    const double factor = g != nullptr ? g[i] : centred;
    sums.plain += factor;
    sums.product += factor * centred;
  }
  return sums;
}

template <class T>
void add_to_columns(double* HWY_RESTRICT plain, double* HWY_RESTRICT product, const T* x,
                    const T* centres, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const double centred = double{x[i]} - centres[i];
    plain[i] += centred;
    product[i] += centred * centred;
  }
}

template <class T>
void add_gradient_to_columns(T* HWY_RESTRICT plain, T* HWY_RESTRICT product, const T* x, const T* g,
                             const T* centres, T centre, T scale, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    plain[i] += g[i];
    product[i] += g[i] * ((x[i] - (centres != nullptr ? centres[i] : centre)) * scale);
  }
}

template <class T>
void map_row(T* out, const T* x, const T* g, Affine<T> map, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const T mapped = (x[i] - map.centre) * map.x_scale + map.shift;
    out[i] = g != nullptr ? mapped + g[i] * map.g_scale : mapped;
  }
}

template <class T>
void map_columns(T* out, const T* x, const T* g, Affine<const T*> maps, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const T mapped = (x[i] - maps.centre[i]) * maps.x_scale[i] + maps.shift[i];
    out[i] = g != nullptr ? mapped + g[i] * maps.g_scale[i] : mapped;
  }
}

template <class T>
void weigh(T* out, const T* x, const T* weight, const T* bias, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const T weighted = weight != nullptr ? x[i] * weight[i] : x[i];
    out[i] = bias != nullptr ? weighted + bias[i] : weighted;
  }
}

template <class T>
void map_and_weigh(T* out, const T* x, Affine<T> map, const T* weight, const T* bias,
                   int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const T mapped = (x[i] - map.centre) * map.x_scale + map.shift;
    const T weighted = weight != nullptr ? mapped * weight[i] : mapped;
    out[i] = bias != nullptr ? weighted + bias[i] : weighted;
  }
}

template <class T>
constexpr StatisticsRows<T> kRows = {sum_row<T>,      add_to_columns<T>, add_gradient_to_columns<T>,
                                     map_row<T>,      map_columns<T>,    weigh<T>,
                                     map_and_weigh<T>};

}  // namespace

const StatisticsRows<float>* float_statistics() { return &kRows<float>; }
const StatisticsRows<double>* double_statistics() { return &kRows<double>; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(float_statistics);
HWY_EXPORT(double_statistics);

template <>
const StatisticsRows<float>& statistics_rows() {
  return *HWY_DYNAMIC_DISPATCH(float_statistics)();
}

template <>
const StatisticsRows<double>& statistics_rows() {
  return *HWY_DYNAMIC_DISPATCH(double_statistics)();
}

}  // namespace at::native::simd
#endif
