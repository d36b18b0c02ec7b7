/// \file
/// The adapters between C++ arguments and a stack of IValues.
///
/// They are compiled once for each signature, not for each operator.
#pragma once

#include <ATen/core/boxing/KernelFunction.h>

#include <tuple>

namespace c10::impl {

/// A borrowed argument and the function that boxes it. The rare paths take a list of these, and so
/// need not be templates.
struct Boxable {
  template <class T>
  Boxable(const T& argument)
      : value(&argument),
        box([](const void* erased) { return IValue(*static_cast<const T*>(erased)); }) {}

  const void* value;
  IValue (*box)(const void*);
};

Stack box_all(std::initializer_list<Boxable> arguments);

/// Replaces the top `count` values of `stack` with `results`.
void replace_top(Stack* stack, size_t count, std::initializer_list<Boxable> results);

template <class T>
concept Tuple = requires { std::tuple_size<T>::value; } && !detail::BoolArray<T>;

/// What a kernel's parameter of type `T` is given. Tensors are not copied.
template <class T>
decltype(auto) unbox(IValue& value) {
  if constexpr (std::same_as<std::remove_cvref_t<T>, at::Tensor>) {
    return value.toTensor();
  } else if constexpr (std::same_as<std::remove_cvref_t<T>, ArrayRef<Scalar>>) {
    return value.to<std::vector<Scalar>>();  // Each is boxed as its number, so none can be lent.
  } else {
    return value.to<std::remove_cvref_t<T>>();
  }
}

// [adapter]
/// Calls `function` with the top of the stack, and leaves its results there instead.
template <class Result, class... Args, class Function>
void call_with_stack(Function&& function, Stack* stack) {
  constexpr size_t kCount = sizeof...(Args);
  [[maybe_unused]] IValue* first = stack->data() + (stack->size() - kCount);
  const auto call = [&]<size_t... I>(std::index_sequence<I...>) -> Result {
    return function(unbox<Args>(first[I])...);
  };
  if constexpr (std::is_void_v<Result>) {
    call(std::make_index_sequence<kCount>());
    replace_top(stack, kCount, {});
  } else if constexpr (Tuple<Result>) {
    std::apply([&](const auto&... results) { replace_top(stack, kCount, {results...}); },
               call(std::make_index_sequence<kCount>()));
  } else {
    IValue result(call(std::make_index_sequence<kCount>()));
    for (size_t i = 0; i < kCount; ++i) stack->pop_back();
    stack->push_back(std::move(result));
  }
}
// [adapter]

/// The boxed entry of every unboxed kernel with this signature.
template <class Result, class... Args>
void call_unboxed_from_stack(const KernelFunction& kernel, const OperatorHandle& /*op*/,
                             DispatchKeySet keys, Stack* stack) {
  const auto function = [&](Args... args) -> Result {
    return kernel.call_unboxed<Result, Args...>(keys, std::forward<Args>(args)...);
  };
  call_with_stack<Result, Args...>(function, stack);
}

/// The `index`th argument that is a `Tensor&`.
template <class... Args>
at::Tensor& written_argument(size_t index, Args&... args) {
  at::Tensor* found = nullptr;
  const auto visit = [&]<class T>(T& argument) {
    if constexpr (std::same_as<T, at::Tensor>) {
      if (index-- == 0) found = &argument;
    }
  };
  (visit(args), ...);
  TORCH_CHECK(found != nullptr, "an operator that returns Tensor& must take one");
  return *found;
}

/// What a boxed kernel left on `stack`, as C++ results. A reference is to the written argument.
template <class Result, class... Args>
Result unbox_results(Stack& stack, [[maybe_unused]] Args&... args) {
  const auto result = [&]<class T>(size_t index) -> T {
    if constexpr (std::is_reference_v<T>) {
      return written_argument(index, args...);
    } else {
      return stack[index].to<T>();
    }
  };
  if constexpr (Tuple<Result>) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return Result(result.template operator()<std::tuple_element_t<I, Result>>(I)...);
    }(std::make_index_sequence<std::tuple_size_v<Result>>());
  } else if constexpr (!std::is_void_v<Result>) {
    return result.template operator()<Result>(0);
  }
}

}  // namespace c10::impl
