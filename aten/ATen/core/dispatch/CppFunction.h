/// \file
/// Turns a function, a lambda or a boxed function into a kernel, and works out its schema.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <functional>

namespace c10::impl {

/// The name that a schema has for the C++ type `Parameter`.
template <class Parameter>
std::string schema_name_of() {
  using T = std::remove_cvref_t<Parameter>;
  if constexpr (detail::Optional<T>) {
    return schema_name_of<typename T::value_type>() + "?";
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, std::string_view>) {
    return "str";
  } else if constexpr (requires { typename T::value_type; }) {
    return schema_name_of<typename T::value_type>() + "[]";
  } else {
    constexpr std::pair<bool, const char*> kNames[] = {
        {std::same_as<T, at::Tensor>, "Tensor"},
        {std::same_as<T, int64_t>, "int"},
        {std::same_as<T, double>, "float"},
        {std::same_as<T, bool>, "bool"},
        {std::same_as<T, Scalar>, "Scalar"},
        {std::same_as<T, ScalarType>, "ScalarType"},
        {std::same_as<T, Layout>, "Layout"},
        {std::same_as<T, Device>, "Device"},
        {std::same_as<T, at::Generator>, "Generator"},
        {std::same_as<T, Storage>, "Storage"},
        {std::same_as<T, MemoryFormat>, "MemoryFormat"}};
    constexpr auto kIsIt = [](const auto& row) { return row.first; };
    static_assert(std::any_of(std::begin(kNames), std::end(kNames), kIsIt),
                  "no schema has this type; for numbers, use int64_t and double");
    return std::find_if(std::begin(kNames), std::end(kNames), kIsIt)->second;
  }
}

/// "(Tensor _0, int _1) -> (Tensor)".
std::string infer_schema(const std::vector<std::string>& arguments,
                         const std::vector<std::string>& results);

template <class Result>
std::vector<std::string> schema_names_of_results() {
  if constexpr (std::is_void_v<Result>) {
    return {};
  } else if constexpr (Tuple<Result>) {
    return []<class... Parts>(std::tuple<Parts...>*) {
      return std::vector<std::string>{schema_name_of<Parts>()...};
    }(static_cast<Result*>(nullptr));
  } else {
    return {schema_name_of<Result>()};
  }
}

}  // namespace c10::impl

namespace torch {

/// A kernel on its way to being registered.
class CppFunction {
 public:
  /// An unboxed kernel. It may take a `DispatchKeySet` first, in order to redispatch.
  template <class Callable>
    requires(!std::same_as<Callable, CppFunction>)
  CppFunction(Callable callable) {
    adopt(callable, static_cast<decltype(std::function(callable))*>(nullptr));
  }

  /// Marks a key as one to skip. That costs a call nothing.
  static CppFunction makeFallthrough() { return {}; }

  /// A kernel that works on a stack, and so can serve any operator. It takes the operator,
  /// optionally the key set, and the stack.
  template <auto kFunction>
  static CppFunction makeFromBoxedFunction() {
    CppFunction result;
    result.kernel_.boxed = [](const Kernel&, const c10::OperatorHandle& op,
                              [[maybe_unused]] c10::DispatchKeySet keys, c10::Stack* stack) {
      if constexpr (requires { kFunction(op, keys, stack); }) {
        kFunction(op, keys, stack);
      } else {
        kFunction(op, stack);
      }
    };
    return result;
  }

 private:
  friend class Library;
  using Kernel = c10::impl::KernelFunction;

  CppFunction() = default;

  template <class Callable, class Result, class... Args>
  void adopt(Callable& callable, std::function<Result(c10::DispatchKeySet, Args...)>* /*type*/) {
    store<true, Result (*)(c10::DispatchKeySet, Args...), Result, Args...>(callable);
  }
  template <class Callable, class Result, class... Args>
  void adopt(Callable& callable, std::function<Result(Args...)>* /*type*/) {
    store<false, Result (*)(Args...), Result, Args...>(callable);
  }

  template <bool kTakesKeys, class Pointer, class Result, class... Args, class Callable>
  void store(Callable& callable) {
    schema_ = c10::impl::infer_schema({c10::impl::schema_name_of<Args>()...},
                                      c10::impl::schema_names_of_results<Result>());
    if constexpr (std::is_convertible_v<Callable, Pointer>) {
      signature_ = &typeid(Result(Args...));
      kernel_.unboxed = reinterpret_cast<Kernel::Erased>(static_cast<Pointer>(callable));
      kernel_.takes_keys = kTakesKeys;
      kernel_.boxed = c10::impl::call_unboxed_from_stack<Result, Args...>;
    } else {
      // A lambda with captures is no plain function, so it is reached through the stack.
      kernel_.state = std::make_shared<Callable>(std::move(callable));
      kernel_.boxed = [](const Kernel& kernel, const c10::OperatorHandle&, c10::DispatchKeySet keys,
                         c10::Stack* stack) {
        Callable& stored = *static_cast<Callable*>(kernel.state.get());
        const auto function = [&](Args... args) -> Result {
          if constexpr (kTakesKeys) {
            return stored(keys, std::forward<Args>(args)...);
          } else {
            return stored(std::forward<Args>(args)...);
          }
        };
        c10::impl::call_with_stack<Result, Args...>(function, stack);
      };
    }
  }

  Kernel kernel_;
  const std::type_info* signature_ = nullptr;
  std::string schema_;
};

}  // namespace torch
