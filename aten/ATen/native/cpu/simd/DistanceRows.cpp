// The distances from one point to several, and their gradients. Differences live only in registers.
//
// Each order of norm is a struct. `term` is what one difference adds to a distance, `fold` joins
// terms, `root` makes the distance of them, and `slope` is the distance's derivative by a
// difference. At a corner, as where two points meet, that slope is 0.
#include <ATen/native/cpu/simd/VectorNorms.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/DistanceRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// So many coordinates are summed in their own type. See Note [Long sums].
constexpr int64_t kStretch = 1024;

template <class T>
HWY_INLINE Vec<T> signed_like(Vec<T> gap, Vec<T> magnitude) {
  return hn::IfThenZeroElse(gap == splat(T{0}), hn::CopySign(magnitude, gap));
}

template <class T>
struct Summed {
  HWY_INLINE Vec<T> fold(Vec<T> a, Vec<T> b) const { return a + b; }
  HWY_INLINE double fold(double total, Vec<T> lanes) const { return total + sum_of_lanes(lanes); }
  HWY_INLINE Vec<T> root(Vec<T> total) const { return total; }
};

template <class T>
struct Hamming : Summed<T> {
  HWY_INLINE Vec<T> term(Vec<T> gap) const {
    return hn::IfThenZeroElse(gap == splat(T{0}), splat(T{1}));
  }
  HWY_INLINE Vec<T> slope(Vec<T> /*gap*/, T /*distance*/) const { return splat(T{0}); }
};

template <class T>
struct Manhattan : Summed<T> {
  HWY_INLINE Vec<T> term(Vec<T> gap) const { return hn::Abs(gap); }
  HWY_INLINE Vec<T> slope(Vec<T> gap, T /*distance*/) const {
    return signed_like<T>(gap, splat(T{1}));
  }
};

template <class T>
struct Euclidean : Summed<T> {
  HWY_INLINE Vec<T> term(Vec<T> gap) const { return gap * gap; }
  HWY_INLINE Vec<T> root(Vec<T> total) const { return hn::Sqrt(total); }
  HWY_INLINE Vec<T> slope(Vec<T> gap, T distance) const { return gap * splat(1 / distance); }
};

template <class T>
struct Minkowski : Summed<T> {
  HWY_INLINE Vec<T> term(Vec<T> gap) const {
    const Vec<T> magnitude = hn::Abs(gap);
    return order == 3 ? magnitude * gap * gap : library::pow(magnitude, splat(order));
  }
  HWY_INLINE Vec<T> root(Vec<T> total) const { return library::pow(total, splat(1 / order)); }
  HWY_INLINE Vec<T> slope(Vec<T> gap, T distance) const {
    const Vec<T> share = hn::Abs(gap) / splat(distance);
    return signed_like<T>(gap, order == 3 ? share * share : library::pow(share, splat(order - 1)));
  }
  T order;
};

template <class T>
struct Chebyshev {
  HWY_INLINE Vec<T> term(Vec<T> gap) const { return hn::Abs(gap); }
  HWY_INLINE Vec<T> fold(Vec<T> a, Vec<T> b) const { return maximum(a, b); }
  HWY_INLINE double fold(double total, Vec<T> lanes) const {
    if (std::isnan(total) || !hn::AllFalse(Tag<T>(), hn::IsNaN(lanes))) return NAN;
    return std::max<double>(total, hn::GetLane(hn::MaxOfLanes(Tag<T>(), lanes)));
  }
  HWY_INLINE Vec<T> root(Vec<T> total) const { return total; }
  // As in PyTorch, every coordinate that ties for the largest gets the whole gradient.
  HWY_INLINE Vec<T> slope(Vec<T> gap, T distance) const {
    return signed_like<T>(gap, hn::IfThenElseZero(hn::Abs(gap) == splat(distance), splat(T{1})));
  }
};

template <class T>
HWY_INLINE Vec<T> gaps(const T* x, const T* y, int64_t count) {
  if (count >= kLanes<T>) return load(x) - load(y);
  return load_some(x, count, T{0}) - load_some(y, count, T{0});
}

template <class Norm, class T>
HWY_INLINE void distances_by(const Norm& norm, const DistanceRow& row, T* out) {
  const int64_t length = row.length;
  const T* x = static_cast<const T*>(row.point);
  const T* y = static_cast<const T*>(row.others);
  for (int64_t j = 0; j < row.count; ++j, y += length) {
    double total = 0;
    for (int64_t k = 0; k < length;) {
      Vec<T> lanes = splat(T{0});
      for (const int64_t end = std::min(length, k + kStretch); k < end; k += kLanes<T>)
        lanes = norm.fold(lanes, norm.term(gaps(x + k, y + k, end - k)));
      total = norm.fold(total, lanes);
    }
    out[j] = static_cast<T>(total);
  }
  for (int64_t j = 0; j < row.count; j += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, row.count - j);
    store_some(norm.root(load_some(out + j, count, T{1})), out + j, count);
  }
}

template <class Norm, class T>
HWY_INLINE void add_gradients_by(const Norm& norm, const DistanceRow& row, const T* grad,
                                 const T* distances, T* total) {
  const T* x = static_cast<const T*>(row.point);
  for (int64_t k = 0; k < row.length; k += kLanes<T>) {
    const int64_t count = std::min(kLanes<T>, row.length - k);
    const T* y = static_cast<const T*>(row.others) + k;
    Vec<T> sum = load_some(total + k, count, T{0});
    for (int64_t j = 0; j < row.count; ++j, y += row.length) {
      if (distances[j] == 0) continue;
      sum = hn::MulAdd(norm.slope(gaps(x + k, y, count), distances[j]), splat(grad[j]), sum);
    }
    store_some(sum, total + k, count);
  }
}

// With no `grad`, `out` takes the distances.
template <class Norm, class T>
void run_by(const Norm& norm, const DistanceRow& row, const void* grad, const void* distances,
            T* out) {
  if (grad == nullptr) return distances_by(norm, row, out);
  add_gradients_by(norm, row, static_cast<const T*>(grad), static_cast<const T*>(distances), out);
}

template <class T>
void run_in(const DistanceRow& row, const void* grad, const void* distances, T* out) {
  if (row.order == 0) return run_by(Hamming<T>(), row, grad, distances, out);
  if (row.order == 1) return run_by(Manhattan<T>(), row, grad, distances, out);
  if (row.order == 2) return run_by(Euclidean<T>(), row, grad, distances, out);
  if (std::isinf(row.order)) return run_by(Chebyshev<T>(), row, grad, distances, out);
  run_by(Minkowski<T>{{}, static_cast<T>(row.order)}, row, grad, distances, out);
}

}  // namespace

void distance_row(const DistanceRow& row, const void* grad, const void* distances, void* out) {
  if (row.dtype == kFloat) return run_in(row, grad, distances, static_cast<float*>(out));
  run_in(row, grad, distances, static_cast<double*>(out));
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(distance_row);

void distances(const DistanceRow& row, void* out) {
  HWY_DYNAMIC_DISPATCH(distance_row)(row, nullptr, nullptr, out);
}

void add_distance_gradients(const DistanceRow& row, const void* grad, const void* distances,
                            void* total) {
  HWY_DYNAMIC_DISPATCH(distance_row)(row, grad, distances, total);
}

}  // namespace at::native::simd
#endif
