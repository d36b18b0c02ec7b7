// Sums, products, extremes, norms and logsumexp over any dimensions. See Note [Jobs].
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Temporary.h>
#include <ATen/native/functors/Unary.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>

namespace at::native::cuda {
namespace {

using functors::is_nan;

// Where the terms and results of a reduction lie.
struct ReduceLayout {
  Indexer<1> terms;
  Indexer<3> results;  // The input, the values and the places.
  const char* input;
  char* values;      // May be null.
  ScalarType dtype;  // Of the values.
  char* places;      // May be null.
};

// What the jobs share: terms stored as `S`.
template <class S>
struct Terms : ReduceLayout {
  using T = std::conditional_t<std::is_integral_v<S>, int64_t, Computed<S>>;

  __device__ Offsets<3> locate(int64_t result) const { return results(result); }
  __device__ S load(const Offsets<3>& place, int64_t i) const {
    return *reinterpret_cast<const S*>(input + place.of[0] + terms(i).of[0]);
  }
};

// [sum]
template <class S>
struct SumJob : Terms<S> {
  using Total = typename Terms<S>::T;
  bool skips_nan;
  Total divisor;

  __device__ Total identity() const { return 0; }
  __device__ Total merge(Total a, Total b) const { return a + b; }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t /*i*/, S loaded) const {
    const auto term = cast<Total>(loaded);
    return skips_nan && is_nan(term) ? 0 : term;
  }
  __device__ void finish(int64_t /*result*/, const Offsets<3>& place, Total total) const {
    write_as(this->values + place.of[1], this->dtype, total / divisor);
  }
};
// [sum]

template <class S>
struct ProductJob : Terms<S> {
  using Total = typename Terms<S>::T;

  __device__ Total identity() const { return 1; }
  __device__ Total merge(Total a, Total b) const { return a * b; }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t /*i*/, S term) const {
    return cast<Total>(term);
  }
  __device__ void finish(int64_t /*result*/, const Offsets<3>& place, Total total) const {
    write_as(this->values + place.of[1], this->dtype, total);
  }
};

// It looks for the largest. For the smallest, it reverses the order of values on the way in and
// out.
template <class S>
struct ExtremeJob : Terms<S> {
  using T = Computed<S>;
  struct Total {
    T value;
    int64_t place;
  };
  bool wants_smallest;

  __device__ T oriented(T value) const {
    if constexpr (std::is_integral_v<T>) {
      return wants_smallest ? ~value : value;  // Negating the lowest integer would overflow.
    } else {
      return wants_smallest ? -value : value;
    }
  }
  __device__ Total identity() const {
    using Limits = std::numeric_limits<T>;
    return {Limits::has_infinity ? -Limits::infinity() : Limits::lowest(), INT64_MAX};
  }
  // NaN beats every number, and the earlier of two equals wins, whichever arrives first.
  __device__ Total merge(Total a, Total b) const {
    const bool ties = a.value == b.value || (is_nan(a.value) && is_nan(b.value));
    return (ties ? a.place < b.place : a.value > b.value || is_nan(a.value)) ? a : b;
  }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t i, S loaded) const {
    return {oriented(cast<T>(loaded)), i};
  }
  __device__ void finish(int64_t /*result*/, const Offsets<3>& place, Total total) const {
    if (this->values != nullptr)
      write_as(this->values + place.of[1], this->dtype, oriented(total.value));
    if (this->places != nullptr)
      *reinterpret_cast<int64_t*>(this->places + place.of[2]) = total.place;
  }
};

// (Σ |x|^p)^(1/p). Its limits count the elements that are not 0, or pick the extreme |x|.
template <class S>
struct VectorNormJob : Terms<S> {
  using Total = Computed<S>;
  Total order;

  __device__ Total identity() const { return std::isinf(order) && order < 0 ? -order : 0; }
  __device__ Total merge(Total a, Total b) const {
    if (!std::isinf(order)) return a + b;
    return (order > 0 ? a > b : a < b) || is_nan(a) ? a : b;
  }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t /*i*/, S loaded) const {
    const Total x = std::abs(cast<Total>(loaded));
    if (order == 0) return x != 0 ? 1 : 0;
    return order == 2 ? x * x : raised(x, order);
  }
  __device__ void finish(int64_t /*result*/, const Offsets<3>& place, Total total) const {
    write_as(this->values + place.of[1], this->dtype,
             order == 2 ? std::sqrt(total) : raised(total, 1 / order));
  }
  __device__ Total raised(Total x, Total exponent) const {
    return order == 0 || order == 1 || std::isinf(order) ? x : std::pow(x, exponent);
  }
};

// One pass, as in an online softmax: a sum of exponentials is kept as exp(largest) · sum.
template <class S>
struct LogSumExpJob : Terms<S> {
  using T = Computed<S>;
  struct Total {
    T largest;
    T sum;
  };

  __device__ Total identity() const { return {-std::numeric_limits<T>::infinity(), 0}; }
  __device__ Total merge(Total a, Total b) const {
    // Two equal infinities have no difference.
    const T share = a.largest == b.largest ? 1 : std::exp(-std::abs(a.largest - b.largest));
    return a.largest > b.largest ? Total{a.largest, a.sum + b.sum * share}
                                 : Total{b.largest, b.sum + a.sum * share};
  }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t /*i*/, S loaded) const {
    return {cast<T>(loaded), 1};
  }
  __device__ void finish(int64_t /*result*/, const Offsets<3>& place, Total total) const {
    write_as(this->values + place.of[1], this->dtype, total.largest + std::log(total.sum));
  }
};

// Readies a plan for a job, and calls `run` with where its terms lie and what dtype they have.
void with_layout(impl::LoopPlan plan, bool has_places,
                 function_ref<void(const ReduceLayout&, FoldShape, ScalarType)> run) {
  impl::LoopOperand& input = plan.operands.back();
  const impl::LoopOperand& first = plan.operands[0];
  const bool has_values = !has_places || plan.operands.size() == 3;

  // The input counts as the result's dtype. That takes a copy only if it could change a value.
  const ScalarType dtype = has_values ? first.dtype : input.dtype;
  const bool only_widens = isFloatingType(input.dtype)
                               ? dtype == kFloat && isReducedFloatingType(input.dtype)
                               : dtype == kLong;
  std::optional<Temporary> rounded;
  if (input.dtype != dtype && !only_widens) rounded.emplace(plan.shape, input, dtype).load();
  // These two dtypes are too rare to have kernels.
  std::optional<Temporary> as_int;
  if (input.dtype == kChar || input.dtype == kShort) as_int.emplace(plan.shape, input, kInt).load();

  size_t reduced = 0;
  int64_t terms = 1;
  while (reduced < plan.shape.size() && first.strides[reduced] == 0) terms *= plan.shape[reduced++];
  const int64_t results = plan.numel() / terms;

  const auto front = [&](IntArrayRef all) { return all.slice(0, reduced); };
  const auto back = [&](IntArrayRef all) { return all.slice(reduced); };
  ReduceLayout layout{Indexer<1>(front(plan.shape)),
                      Indexer<3>(back(plan.shape)),
                      input.data,
                      has_values ? first.data : nullptr,
                      dtype,
                      nullptr};
  layout.terms.set_strides(0, front(input.strides));
  layout.results.set_strides(0, back(input.strides));
  layout.results.set_strides(1, back(first.strides));
  if (has_places) {
    const impl::LoopOperand& places = plan.operands[has_values ? 1 : 0];
    layout.places = places.data;
    layout.results.set_strides(2, back(places.strides));
  }
  const bool terms_are_nearer =
      results == 1 || (reduced > 0 && input.strides[0] <= input.strides[reduced]);
  run(layout, (terms_are_nearer ? along_rows : down_columns)(results, terms),
      input.dtype == kBool ? kByte : input.dtype);
}

}  // namespace

void reduce(Reduce reduction, const impl::LoopPlan& given) {
  const char* name = name_of(reduction);
  const bool has_places = reduction == Reduce::ArgMax || reduction == Reduce::ArgMin;
  const bool wants_smallest = reduction == Reduce::Min || reduction == Reduce::ArgMin;
  const bool picks = has_places || wants_smallest || reduction == Reduce::Max;
  with_layout(
      given, has_places, [&](const ReduceLayout& layout, FoldShape shape, ScalarType dtype) {
        visit_among<float, double, Half, BFloat16, uint8_t, int32_t, int64_t>(
            dtype, [&]<class S>() {
              if (picks) return fold(name, ExtremeJob<S>{{layout}, wants_smallest}, shape);
              if (reduction == Reduce::Prod) return fold(name, ProductJob<S>{{layout}}, shape);
              const auto divisor =
                  static_cast<typename Terms<S>::T>(reduction == Reduce::Mean ? shape.terms : 1);
              fold(name, SumJob<S>{{layout}, reduction == Reduce::NanSum, divisor}, shape);
            });
      });
}

void vector_norm(double order, const impl::LoopPlan& given) {
  with_layout(given, false, [&](const ReduceLayout& layout, FoldShape shape, ScalarType dtype) {
    visit_among<float, double, Half, BFloat16>(dtype, [&]<class S>() {
      fold("vector norm", VectorNormJob<S>{{layout}, static_cast<Computed<S>>(order)}, shape);
    });
  });
}

void logsumexp(const impl::LoopPlan& given) {
  with_layout(given, false, [&](const ReduceLayout& layout, FoldShape shape, ScalarType dtype) {
    visit_among<float, double, Half, BFloat16>(
        dtype, [&]<class S>() { fold("logsumexp", LogSumExpJob<S>{{layout}}, shape); });
  });
}

}  // namespace at::native::cuda
