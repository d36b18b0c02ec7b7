#include <ATen/native/cpu/simd/StoredRows.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/StoredRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/Functors-inl.h>
#include <ATen/native/cpu/simd/Stored-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

struct Lanes {
  HWY_INLINE explicit Lanes(Vec<float> vector) { store(vector, values); }
  float values[kLanes<float>];
};

// The compiler makes vector instructions of this loop, and keeps the arrays in registers.
template <class Functor, class... In>
HWY_INLINE Vec<float> map_lanes(const Functor& functor, const In&... in) {
  float out[kLanes<float>];
#pragma omp simd
  for (int64_t i = 0; i < kLanes<float>; ++i) out[i] = functor(in.values[i]...);
  return load(out);
}

template <class Functor, class... V>
HWY_INLINE Vec<float> map_vector(const Functor& functor, V... x) {
  if constexpr (std::is_invocable_v<Twin<Functor>, V...>) {
    return twin(functor, x...);
  } else {
    return map_lanes(functor, Lanes(x)...);
  }
}

template <class Functor, class... Pairs>
HWY_INLINE Pair map_pair(const Functor& functor, Pairs... x) {
  return {map_vector(functor, x.first...), map_vector(functor, x.second...)};
}

template <class S>
HWY_INLINE Pair pair_at(StoredInput in, int64_t i) {
  if (in.elements == nullptr) return {splat(in.number), splat(in.number)};
  return load_pair(reinterpret_cast<const S*>(in.elements) + i);
}

template <class Functor, class S, size_t... I>
void run(void* out, const StoredInput* in, int64_t count, const Scalar* parameters) {
  static_assert(kStoredBlock % (2 * kLanes<float>) == 0);
  const auto functor = with_parameters<Functor, float>(parameters);
  const StoredInput inputs[] = {in[I]...};  // A copy, which the stores cannot be changing.
  for (int64_t i = 0; i < count; i += 2 * kLanes<float>)
    store_pair(map_pair(functor, pair_at<S>(inputs[I], i)...), static_cast<S*>(out) + i);
}

template <class Functor, size_t... I>
StoredRowFunction row_in(ScalarType dtype, std::index_sequence<I...> /*inputs*/) {
  // Floats need no conversion, so they gain only where an operand is broadcast.
  if constexpr (sizeof...(I) > 1) {
    if (dtype == kFloat) return run<Functor, float, I...>;
  }
  if (dtype == kBFloat16) return run<Functor, BFloat16, I...>;
  return dtype == kHalf ? run<Functor, Half, I...> : nullptr;
}

template <class Functor, class... Args>
StoredRowFunction row_of(ScalarType dtype, float (Functor::* /*call*/)(Args...) const) {
  return row_in<Functor>(dtype, std::index_sequence_for<Args...>());
}

}  // namespace

StoredRowFunction stored_row_for(Pointwise functor, ScalarType dtype) {
#define AT_ROW(Name) \
  case Pointwise::Name: return row_of(dtype, &functors::Name<float>::operator());
  // clang-format off
  switch (functor) {
    AT_ROW(Abs) AT_ROW(Neg) AT_ROW(Square) AT_ROW(Reciprocal) AT_ROW(Sqrt) AT_ROW(Rsqrt)
    AT_ROW(Floor) AT_ROW(Ceil) AT_ROW(Trunc) AT_ROW(Round) AT_ROW(Copysign)
    AT_ROW(Add) AT_ROW(Mul) AT_ROW(Div) AT_ROW(Addcmul) AT_ROW(Lerp)
    AT_ROW(Maximum) AT_ROW(Minimum) AT_ROW(Clamp)
    AT_ROW(Relu) AT_ROW(ThresholdBackward) AT_ROW(LeakyRelu) AT_ROW(Prelu)
    AT_ROW(Hardtanh) AT_ROW(HardtanhBackward) AT_ROW(Hardswish) AT_ROW(HardswishBackward)
    AT_ROW(SigmoidBackward) AT_ROW(TanhBackward) AT_ROW(Silu) AT_ROW(Gelu)
    AT_ROW(Sigmoid) AT_ROW(LogSigmoidBackward) AT_ROW(SiluBackward) AT_ROW(LogitBackward)
    default: return nullptr;
  }
  // clang-format on
#undef AT_ROW
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(stored_row_for);

StoredRowFunction stored_row(Pointwise functor, ScalarType dtype) {
  return HWY_DYNAMIC_DISPATCH(stored_row_for)(functor, dtype);
}

}  // namespace at::native::simd
#endif
