/// \file
/// Python's `range` for C++ loops: `for (const auto i : c10::irange(n))`.
///
/// The counter takes the type of the bound, so signed and unsigned never meet in the comparison.
#pragma once

#include <concepts>

namespace c10 {

/// The integers from a first one up to, and not including, a bound.
template <std::integral T>
class integer_range {
 public:
  /// Counts upwards.
  struct iterator {
    T value;  ///< The current integer.
    /// The current integer.
    constexpr T operator*() const { return value; }
    /// Moves to the next.
    constexpr iterator& operator++() {
      ++value;
      return *this;
    }
    /// Whether both are at one integer.
    constexpr bool operator==(const iterator&) const = default;
  };

  /// Empty where `bound` is not above `first`.
  constexpr integer_range(T first, T bound)
      : first_(first), bound_(bound > first ? bound : first) {}
  /// At the first integer.
  constexpr iterator begin() const { return {first_}; }
  /// At the bound.
  constexpr iterator end() const { return {bound_}; }

 private:
  T first_;
  T bound_;
};

/// `first`, `first + 1`, and so on below `bound`.
template <std::integral First, std::integral T>
constexpr integer_range<T> irange(First first, T bound) {
  return {static_cast<T>(first), bound};
}

/// 0, 1, and so on below `bound`.
template <std::integral T>
constexpr integer_range<T> irange(T bound) {
  return {T{0}, bound};
}

}  // namespace c10
