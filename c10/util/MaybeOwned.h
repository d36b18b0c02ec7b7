/// \file
/// A value that is borrowed when it can be, and owned when it must be.
///
/// `expect_contiguous()` usually finds its tensor contiguous already. Returning a `Tensor` would
/// still raise and lower a reference count; returning this does neither. A borrowed one must not
/// outlive its source.
#pragma once

#include <optional>
#include <utility>

namespace c10 {

/// Either refers to somebody else's `T` or holds its own.
template <class T>
class MaybeOwned {
 public:
  /// Holds nothing, and may only be assigned to.
  MaybeOwned() = default;

  /// Refers to `value`, which must outlive the result.
  static MaybeOwned borrowed(const T& value) {
    MaybeOwned result;
    result.borrowed_ = &value;
    return result;
  }

  /// Takes `value` over.
  static MaybeOwned owned(T&& value) { return owned(std::in_place, std::move(value)); }

  /// Makes its own `T` from `args`.
  template <class... Args>
  static MaybeOwned owned(std::in_place_t /*tag*/, Args&&... args) {
    MaybeOwned result;
    result.owned_.emplace(std::forward<Args>(args)...);
    return result;
  }

  /// Whether the value is somebody else's.
  bool unsafeIsBorrowed() const { return !owned_.has_value(); }
  /// The value.
  const T& operator*() const& { return owned_ ? *owned_ : *borrowed_; }
  /// The value, moved out if it is owned and copied if not.
  T operator*() && { return owned_ ? std::move(*owned_) : T(*borrowed_); }
  /// The value.
  const T* operator->() const { return &**this; }

 private:
  const T* borrowed_ = nullptr;
  std::optional<T> owned_;
};

}  // namespace c10
