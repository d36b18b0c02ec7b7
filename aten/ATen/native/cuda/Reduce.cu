// Sums, products and extremes over any dimensions. See Note [Jobs].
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
  char* values;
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
  using Total = S;

  __device__ Total identity() const { return 1; }
  __device__ Total merge(Total a, Total b) const { return a * b; }
  __device__ Total lift(const Offsets<3>& /*place*/, int64_t /*i*/, S term) const { return term; }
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
    write_as(this->values + place.of[1], this->dtype, oriented(total.value));
    if (this->places != nullptr)
      *reinterpret_cast<int64_t*>(this->places + place.of[2]) = total.place;
  }
};

// The dtype in which a kernel reads what is stored as `dtype`. It holds every value exactly.
ScalarType readable_dtype(Reduce reduction, ScalarType dtype) {
  if (reduction == Reduce::Prod) {
    return !isFloatingType(dtype) ? kLong : (dtype == kDouble ? kDouble : kFloat);
  }
  return dtype == kChar || dtype == kShort ? kInt : dtype;
}

void run_reduction(Reduce reduction, const impl::LoopPlan& plan) {
  const impl::LoopOperand& values = plan.operands[0];
  const impl::LoopOperand& input = plan.operands.back();
  size_t reduced = 0;
  int64_t terms = 1;
  while (reduced < plan.shape.size() && values.strides[reduced] == 0)
    terms *= plan.shape[reduced++];
  const int64_t results = plan.numel() / terms;

  const auto front = [&](IntArrayRef all) { return all.slice(0, reduced); };
  const auto back = [&](IntArrayRef all) { return all.slice(reduced); };
  ReduceLayout layout{Indexer<1>(front(plan.shape)),
                      Indexer<3>(back(plan.shape)),
                      input.data,
                      values.data,
                      values.dtype,
                      nullptr};
  layout.terms.set_strides(0, front(input.strides));
  layout.results.set_strides(0, back(input.strides));
  layout.results.set_strides(1, back(values.strides));
  if (plan.operands.size() == 3) {
    layout.places = plan.operands[1].data;
    layout.results.set_strides(2, back(plan.operands[1].strides));
  }
  const bool terms_are_nearer =
      results == 1 || (reduced > 0 && input.strides[0] <= input.strides[reduced]);
  const FoldShape shape = (terms_are_nearer ? along_rows : down_columns)(results, terms);

  const char* name = name_of(reduction);
  if (reduction == Reduce::Prod) {
    return visit_among<float, double, int64_t>(
        input.dtype, [&]<class S>() { fold(name, ProductJob<S>{{layout}}, shape); });
  }
  const bool wants_smallest = reduction == Reduce::Min || reduction == Reduce::ArgMin;
  const bool picks = wants_smallest || reduction == Reduce::Max || reduction == Reduce::ArgMax;
  visit_among<float, double, Half, BFloat16, uint8_t, int32_t, int64_t>(
      input.dtype == kBool ? kByte : input.dtype, [&]<class S>() {
        if (picks) return fold(name, ExtremeJob<S>{{layout}, wants_smallest}, shape);
        const auto divisor =
            static_cast<typename Terms<S>::T>(reduction == Reduce::Mean ? terms : 1);
        fold(name, SumJob<S>{{layout}, reduction == Reduce::NanSum, divisor}, shape);
      });
}

}  // namespace

void reduce(Reduce reduction, const impl::LoopPlan& given) {
  impl::LoopPlan plan = given;
  impl::LoopOperand& input = plan.operands.back();
  // The input counts as the result's dtype. That takes a copy only if it could change a value.
  const ScalarType dtype = plan.operands[0].dtype;
  const bool only_widens = isFloatingType(input.dtype)
                               ? dtype == kFloat && isReducedFloatingType(input.dtype)
                               : dtype == kLong;
  std::optional<Temporary> rounded;
  if (input.dtype != dtype && !only_widens) rounded.emplace(plan.shape, input, dtype).load();
  std::optional<Temporary> widened;
  const ScalarType readable = readable_dtype(reduction, input.dtype);
  if (input.dtype != readable) widened.emplace(plan.shape, input, readable).load();
  run_reduction(reduction, plan);
}

}  // namespace at::native::cuda
