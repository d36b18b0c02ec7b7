/// \file
/// Declares a setting of an options class, in the style `SGDOptions(0.1).momentum(0.9)`.
#pragma once

#include <utility>

/// A private member `name_`, a setter that returns the object, and getters. The setter is a
/// template only so that it is not compiled unless it is used.
#define TORCH_ARG(T, name)                                                              \
 public:                                                                                \
  template <class = void>                                                               \
  auto name(T new_##name) -> decltype(*this) {                                          \
    this->name##_ = std::move(new_##name);                                              \
    return *this;                                                                       \
  }                                                                                     \
  const T& name() const noexcept { return this->name##_; }                              \
  T& name() noexcept { return this->name##_; } /* NOLINT(bugprone-macro-parentheses) */ \
                                                                                        \
 private:                                                                               \
  T name##_
