/// \file
/// What a row function needs in order to call a functor. Highway includes this for each target.

#if defined(AT_FUNCTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AT_FUNCTORS_INL_H
#undef AT_FUNCTORS_INL_H
#else
#define AT_FUNCTORS_INL_H
#endif

// Twin finds only the overloads of `twin` that are declared before it.
#include <ATen/native/cpu/simd/BesselTwin-inl.h>
#include <ATen/native/cpu/simd/Twins-inl.h>
#include <c10/core/Scalar.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

/// The functor whose data members have these values.
template <class Functor, class T>
Functor with_parameters(const Scalar* parameters) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): an empty functor is never divided.
  constexpr size_t kCount = std::is_empty_v<Functor> ? 0 : sizeof(Functor) / sizeof(T);
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return Functor{parameters[I].to_unchecked<T>()...};
  }(std::make_index_sequence<kCount>());
}

/// Can be called with vectors if the functor has a twin.
template <class Functor>
struct Twin {
  const Functor& functor;
  template <class... V>
  HWY_INLINE auto operator()(V... x) const -> decltype(twin(functor, x...)) {
    return twin(functor, x...);
  }
};

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
