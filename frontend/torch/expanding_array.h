/// \file
/// A setting with one number for each axis, which may be given as one number for all.
#pragma once

#include <c10/util/ArrayRef.h>

#include <array>
#include <optional>
#include <ostream>
#include <vector>

namespace torch {

/// `D` numbers. For two axes, `3` means `{3, 3}`.
template <size_t D, class T = int64_t>
class ExpandingArray {
 public:
  /// The same number for each axis.
  ExpandingArray(T value) { values_.fill(value); }
  /// \name From exactly `D` numbers
  /// @{
  ExpandingArray(c10::ArrayRef<T> values) {
    TORCH_CHECK(values.size() == D, "expected ", D, " values, one for each axis, not ",
                values.size());
    for (size_t i = 0; i < D; ++i) values_[i] = values[i];
  }
  ExpandingArray(std::initializer_list<T> values) : ExpandingArray(c10::ArrayRef<T>(values)) {}
  ExpandingArray(const std::vector<T>& values) : ExpandingArray(c10::ArrayRef<T>(values)) {}
  ExpandingArray(const std::array<T, D>& values) : values_(values) {}
  /// @}

  /// \name The numbers
  /// @{
  std::array<T, D>& operator*() { return values_; }
  const std::array<T, D>& operator*() const { return values_; }
  std::array<T, D>* operator->() { return &values_; }
  const std::array<T, D>* operator->() const { return &values_; }
  operator c10::ArrayRef<T>() const { return {values_.data(), D}; }
  size_t size() const { return D; }
  /// @}

 private:
  std::array<T, D> values_;
};

/// The same, but `std::nullopt` may stand for the input's own size.
template <size_t D, class T = int64_t>
class ExpandingArrayWithOptionalElem : public ExpandingArray<D, std::optional<T>> {
  using Base = ExpandingArray<D, std::optional<T>>;

 public:
  /// \name From one number, or exactly `D`
  /// @{
  using Base::Base;
  ExpandingArrayWithOptionalElem(T value) : Base(std::optional<T>(value)) {}
  ExpandingArrayWithOptionalElem(c10::ArrayRef<T> values)
      : Base(std::vector<std::optional<T>>(values.begin(), values.end())) {}
  ExpandingArrayWithOptionalElem(const std::vector<T>& values)
      : ExpandingArrayWithOptionalElem(c10::ArrayRef<T>(values)) {}
  ExpandingArrayWithOptionalElem(const std::array<T, D>& values)
      : ExpandingArrayWithOptionalElem(c10::ArrayRef<T>(values.data(), D)) {}
  /// @}
};

/// Prints `3` for one axis, and `[3, 3]` for more.
template <size_t D, class T>
std::ostream& operator<<(std::ostream& out, const ExpandingArray<D, T>& array) {
  for (size_t i = 0; i < D; ++i) {
    out << (i > 0 ? ", " : D > 1 ? "[" : "");
    if constexpr (std::is_arithmetic_v<T>) {
      out << (*array)[i];
    } else {
      (*array)[i] ? out << *(*array)[i] : out << "None";
    }
  }
  return out << (D > 1 ? "]" : "");
}

}  // namespace torch
