// A loop over contiguous arrays for each functor, compute type and target.
#include <ATen/native/cpu/simd/Simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/PointwiseRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/Functors-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// Compilers vectorise loads of bytes, and not of bools.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class T>
void refuse_zero_divisor(void* /*out*/, const void* const* in, int64_t count,
                         const Scalar* /*parameters*/) {
  const T* divisors = static_cast<const T*>(in[1]);
  TORCH_CHECK(std::count(divisors, divisors + count, T{0}) == 0,
              "ZeroDivisionError: an integer is divided by 0");
}

template <class Functor, class T, class Call = decltype(&Functor::operator())>
struct Row;

template <class Functor, class T, class Result, class... Args>
struct Row<Functor, T, Result (Functor::*)(Args...) const> {
  template <class>
  using Vector = Vec<T>;
  static constexpr bool kHasTwin = std::is_invocable_v<Twin<Functor>, Vector<Args>...>;

  // [row]
  static HWY_INLINE void loop(const Functor functor, Result* out, int64_t count,
                              const Stored<Args>*... in) {
    if constexpr (kHasTwin) {
      map_vectors(out, count, Twin<Functor>{functor}, in...);
    } else {
      // The output may be an input, but never a shifted one, so the steps are independent.
#pragma omp simd
      for (int64_t i = 0; i < count; ++i) out[i] = functor(static_cast<Args>(in[i])...);
    }
  }
  // [row]

  template <size_t... I>
  static void run(void* out, const void* const* in, int64_t count, const Scalar* parameters) {
    loop(with_parameters<Functor, T>(parameters), static_cast<Result*>(out), count,
         static_cast<const Stored<Args>*>(in[I])...);
  }

  template <size_t... I>
  static constexpr RowKernel kernel(std::index_sequence<I...> /*inputs*/) {
    RowKernel result{
        run<I...>, nullptr, c10::impl::dtype_of<Result>, {c10::impl::dtype_of<Args>...}};
    if constexpr (std::integral<T> && requires { Functor::kDivides; })
      result.validate = refuse_zero_divisor<T>;
    result.takes_exact_numbers = requires { Functor::kTakesExactNumbers; };
    result.scales = requires { Functor::kScales; };
    result.is_costly = kHasTwin && !kIsCheapTwin<Functor>;
    return result;
  }
  static constexpr RowKernel kKernel = kernel(std::index_sequence_for<Args...>());
};

template <template <class> class Functor, Domain kDomain, class T>
constexpr RowKernel row_kernel() {
  if constexpr (computes_in(kDomain, c10::impl::dtype_of<T>)) {
    return Row<Functor<T>, T>::kKernel;
  } else {
    return {};
  }
}

template <class T>
constexpr RowKernel kRows[] = {
#define AT_POINTWISE_ROW(Name, domain) row_kernel<functors::Name, Domain::domain, T>(),
    AT_FORALL_POINTWISE(AT_POINTWISE_ROW)
#undef AT_POINTWISE_ROW
};

}  // namespace

const RowKernel* rows_for(ScalarType compute) {
  switch (compute) {
    case kFloat: return kRows<float>;
    case kDouble: return kRows<double>;
    case kLong: return kRows<int64_t>;
    case kInt: return kRows<int32_t>;
    default: return kRows<uint8_t>;
  }
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(rows_for);

const RowKernel& pointwise_row(Pointwise functor, ScalarType compute) {
  return HWY_DYNAMIC_DISPATCH(rows_for)(compute)[static_cast<size_t>(functor)];
}

}  // namespace at::native::simd
#endif
