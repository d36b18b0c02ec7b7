/// \file
/// A borrowed, read-only run of elements: a pointer and a length.
///
/// As a parameter it accepts `{2, 3}`, a vector, an array or one number, with no copy. It owns
/// nothing, so never store one: `IntArrayRef sizes = {2, 3};` dangles at the semicolon. Call
/// `vec()` to keep the elements.
#pragma once

#include <c10/util/Exception.h>
#include <c10/util/SmallVector.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace c10 {

/// Borrows consecutive `T`s.
template <class T>
class ArrayRef {
 public:
  /// \name Conversions from whatever holds consecutive elements
  /// @{
  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& single) : data_(&single), size_(1) {}
  constexpr ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T* first, const T* last) : data_(first), size_(last - first) {}
  constexpr ArrayRef(const std::initializer_list<T>& list) : ArrayRef(list.begin(), list.size()) {}
  template <class Allocator>
  ArrayRef(const std::vector<T, Allocator>& vector) : ArrayRef(vector.data(), vector.size()) {}
  template <unsigned N>
  ArrayRef(const SmallVector<T, N>& vector) : ArrayRef(vector.data(), vector.size()) {}
  template <size_t N>
  constexpr ArrayRef(const std::array<T, N>& array) : data_(array.data()), size_(N) {}
  template <size_t N>
  constexpr ArrayRef(const T (&array)[N]) : data_(array), size_(N) {}
  /// @}

  /// \name The members of a standard container, with their usual meanings
  /// @{
  using value_type = T;
  using iterator = const T*;
  using const_iterator = const T*;

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr auto rbegin() const { return std::reverse_iterator(end()); }
  constexpr auto rend() const { return std::reverse_iterator(begin()); }
  constexpr const T& operator[](size_t index) const { return data_[index]; }
  const T& front() const { return at(0); }
  const T& back() const { return at(size_ - 1); }
  const T& at(size_t index) const {
    TORCH_CHECK(index < size_, "a list of ", size_, " elements has none at index ",
                static_cast<int64_t>(index));
    return data_[index];
  }
  /// @}

  /// The `count` elements from `start` on.
  ArrayRef slice(size_t start, size_t count) const {
    TORCH_CHECK(start <= size_ && count <= size_ - start, "a list of ", size_,
                " elements has no run of ", count, " from index ", start);
    return {data_ + start, count};
  }
  /// The elements from `start` on.
  ArrayRef slice(size_t start) const { return slice(start, size_ - std::min(start, size_)); }

  /// Whether the elements are equal, one by one.
  constexpr bool equals(ArrayRef other) const {
    if (size_ != other.size_) return false;
    for (size_t i = 0; i < size_; ++i) {
      if (!(data_[i] == other.data_[i])) return false;
    }
    return true;
  }
  /// The same as equals().
  friend constexpr bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }

  /// A copy that owns its elements.
  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

/// Sizes, strides or dimensions.
using IntArrayRef = ArrayRef<int64_t>;

/// A list that may be left out. Unlike `std::optional<ArrayRef>`, it converts from `1` or `{0, 2}`.
template <class T>
class OptionalArrayRef : public std::optional<ArrayRef<T>> {
 public:
  /// \name Conversions
  /// @{
  constexpr OptionalArrayRef() = default;
  constexpr OptionalArrayRef(std::nullopt_t /*none*/) {}
  constexpr OptionalArrayRef(const T& single) : std::optional<ArrayRef<T>>(ArrayRef<T>(single)) {}
  constexpr OptionalArrayRef(const std::initializer_list<T>& list)
      : std::optional<ArrayRef<T>>(ArrayRef<T>(list)) {}
  constexpr OptionalArrayRef(const std::optional<ArrayRef<T>>& list)
      : std::optional<ArrayRef<T>>(list) {}
  template <class List>
    requires(std::is_convertible_v<const List&, ArrayRef<T>> && !std::is_convertible_v<List, T>)
  constexpr OptionalArrayRef(const List& list) : std::optional<ArrayRef<T>>(ArrayRef<T>(list)) {}
  /// @}
};

/// Dimensions that may be left out.
using OptionalIntArrayRef = OptionalArrayRef<int64_t>;

/// Prints `[2, 3]`.
template <class T>
std::ostream& operator<<(std::ostream& out, ArrayRef<T> list) {
  out << '[';
  for (size_t i = 0; i < list.size(); ++i) out << (i > 0 ? ", " : "") << list[i];
  return out << ']';
}

/// Prints `[2, 3]`.
template <class T, unsigned N>
std::ostream& operator<<(std::ostream& out, const SmallVector<T, N>& list) {
  return out << ArrayRef<T>(list);
}

}  // namespace c10
