/// \file
/// Gives the shared functors the one signature that the elementwise kernel calls.
///
/// Note [One kernel for many functors]
/// A kernel for each functor and dtype would make some 700 of them. Only the functors that fill a
/// training step get their own. The rest share one for each dtype, which picks the functor with a
/// `switch`. All threads take the same branch, so that costs a call and a jump for each element.
#pragma once

#include <ATen/native/functors/Activation.h>
#include <ATen/native/stubs/Pointwise.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fault.cuh>

namespace at::native::cuda {

/// The values of a functor's data members.
template <class T>
struct Parameters {
  T first;
  T second;
  T third;
};

/// Makes a functor from as many parameters as it has, and calls it with as many inputs as it takes.
template <class Functor, class T>
__device__ auto call_functor(Parameters<T> p, T a, T b, T c) {
  constexpr size_t kBytes = std::is_empty_v<Functor> ? 0 : sizeof(Functor);
  Functor functor{};
  if constexpr (kBytes == sizeof(T)) functor = {p.first};
  if constexpr (kBytes == 2 * sizeof(T)) functor = {p.first, p.second};
  if constexpr (kBytes == 3 * sizeof(T)) functor = {p.first, p.second, p.third};
  if constexpr (requires { functor(a); }) {
    return functor(a);
  } else if constexpr (requires { functor(a, b); }) {
    return functor(a, b);
  } else {
    return functor(a, b, c);
  }
}

/// What the declaration of a functor says about it.
struct FunctorTraits {
  bool returns_bool;
  bool takes_exact_numbers;
  bool divides;
};

template <class Functor, class Result, class... Args>
constexpr FunctorTraits traits_from(Result (Functor::* /*call*/)(Args...) const) {
  return {std::is_same_v<Result, bool>, requires {Functor::kTakesExactNumbers;
}
, requires { Functor::kDivides; }
};  // namespace at::native::cuda
}

template <template <class> class Functor, Domain kDomain>
inline constexpr FunctorTraits kTraitsOf = traits_from(
    &Functor<std::conditional_t<computes_in(kDomain, kFloat), float, int32_t>>::operator());

/// A functor that is known when the kernel is compiled.
template <template <class> class Functor, class T>
struct FixedFunctor {
  Parameters<T> parameters;

  __device__ T operator()(T a, T b, T c, bool /*is_wanted*/) const {
    return call_functor<Functor<T>>(parameters, a, b, c);
  }
};

template <template <class> class Functor, Domain kDomain, class Result, class T>
__device__ Result call_if_it_fits(Parameters<T> parameters, T a, T b, T c) {
  if constexpr (computes_in(kDomain, c10::impl::dtype_of<T>) &&
                kTraitsOf<Functor, kDomain>.returns_bool == std::is_same_v<Result, bool>) {
    return call_functor<Functor<T>>(parameters, a, b, c);
  } else {
    return {};
  }
}

// [switch]
/// It is not inlined, or a kernel would hold every functor once for each element of a pack.
template <class Result, class T>
__device__ C10_NOINLINE Result call_by_name(Pointwise name, Parameters<T> p, T a, T b, T c) {
  switch (name) {
#define AT_POINTWISE_ROW(Name, domain) \
  case Pointwise::Name: return call_if_it_fits<functors::Name, Domain::domain, Result>(p, a, b, c);
    AT_FORALL_POINTWISE(AT_POINTWISE_ROW)
#undef AT_POINTWISE_ROW
  }
  return {};
}
// [switch]

/// Any functor from `T` to `Result`, which is `T` or bool.
template <class Result, class T>
struct NamedFunctor {
  Pointwise name;
  Parameters<T> parameters;
  bool refuses_zero;  ///< As its second input.
  FaultReporter zero_divisor;

  __device__ Result operator()(T a, T b, T c, bool is_wanted) const {
    if constexpr (std::is_integral_v<Result> && std::is_same_v<Result, T>) {
      if (refuses_zero && b == 0) {
        if (is_wanted) zero_divisor.report();
        return 0;
      }
    }
    return call_by_name<Result>(name, parameters, a, b, c);
  }
};

}  // namespace at::native::cuda
