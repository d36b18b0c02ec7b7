/// \file
/// A borrowed callable: two words, no allocation.
///
/// It lets a function take a lambda without being a template, so that its body can stay out of the
/// header. Never keep one after the call that received it.
#pragma once

#include <type_traits>
#include <utility>

namespace c10 {

template <class Signature>
class function_ref;

/// Refers to anything callable as `Result(Args...)`.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  /// Borrows `callable`.
  template <class Callable>
    requires(!std::is_same_v<std::remove_cvref_t<Callable>, function_ref> &&
             std::is_invocable_r_v<Result, Callable&, Args...>)
  function_ref(Callable&& callable)
      : callable_(const_cast<void*>(static_cast<const void*>(&callable))),
        invoke_([](void* erased, Args... args) -> Result {
          auto& typed = *static_cast<std::remove_reference_t<Callable>*>(erased);
          return static_cast<Result>(typed(std::forward<Args>(args)...));
        }) {}

  /// Calls it.
  Result operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  void* callable_;
  Result (*invoke_)(void*, Args...);
};

}  // namespace c10
