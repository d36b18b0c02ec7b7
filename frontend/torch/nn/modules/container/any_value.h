/// \file
/// A value of any type, on its way from one module's `forward` to the next.
#pragma once

#include <any>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace torch::nn {

/// Holds one value. A Tensor fits inside, so passing one along allocates nothing.
class AnyValue {
 public:
  /// Takes `value`.
  template <class T>
    requires(!std::is_same_v<std::remove_cvref_t<T>, AnyValue>)
  explicit AnyValue(T&& value) : value_(std::forward<T>(value)) {}

  /// The value, or null unless its type is exactly `T`.
  template <class T>
  T* try_get() {
    return std::any_cast<T>(&value_);
  }
  /// The value, whose type must be exactly `T`.
  template <class T>
  T get() {
    T* value = try_get<T>();
    if (value == nullptr) fail_cast(typeid(T));
    return *value;
  }
  /// The value's type.
  const std::type_info& type_info() const noexcept { return value_.type(); }

 private:
  [[noreturn]] void fail_cast(const std::type_info& wanted) const;

  std::any value_;
};

}  // namespace torch::nn

/// In a module's class, tells AnyModule and Sequential the defaults of `forward`, which C++ does
/// not let them see: `FORWARD_HAS_DEFAULT_ARGS({1, AnyValue(Tensor())}, {2, AnyValue(0.5)})`.
#define FORWARD_HAS_DEFAULT_ARGS(...) \
  ::torch::nn::Module::ForwardDefaults forward_defaults() const override { return {__VA_ARGS__}; }
