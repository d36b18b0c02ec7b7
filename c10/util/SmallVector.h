/// \file
/// A vector whose first few elements live inside it.
///
/// Shapes, strides and lists of operands are nearly always short, and a heap allocation would cost
/// more than the operator. It is ours, and not a library's, because it appears in public headers.
/// Unlike `std::vector`, moving one invalidates pointers to its elements.
#pragma once

#include <c10/macros/Macros.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace c10 {

/// The usual part of `std::vector`, with room for `N` elements before it needs the heap.
template <class T, unsigned N>
class SmallVector {
 public:
  /// \name The members of std::vector, with their usual meanings
  /// @{
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default): `{}` must not zero the room
  explicit SmallVector(size_t count) { resize(count); }
  SmallVector(size_t count, const T& value) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) { append(values.begin(), values.end()); }
  template <std::forward_iterator It>
  SmallVector(It first, It last) {
    append(first, last);
  }
  template <class Range>
    requires requires(const Range& range) { T(*range.begin()); }
  explicit SmallVector(const Range& range) : SmallVector(range.begin(), range.end()) {}
  SmallVector(const SmallVector& other) { append(other.begin(), other.end()); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { destroy(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      destroy();
      data_ = room();
      capacity_ = N;
      take(other);
    }
    return *this;
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& front() { return data_[0]; }
  const T& front() const { return data_[0]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void reserve(size_t count) {
    if (C10_UNLIKELY(count > capacity_)) grow(count);
  }
  template <class... Args>
  T& emplace_back(Args&&... args) {
    if (C10_UNLIKELY(size_ == capacity_)) return grow_and_push(T(std::forward<Args>(args)...));
    T* added = ::new (end()) T(std::forward<Args>(args)...);
    ++size_;
    return *added;
  }
  void push_back(const T& value) { emplace_back(value); }
  void push_back(T&& value) { emplace_back(std::move(value)); }
  void pop_back() { std::destroy_at(data_ + --size_); }
  void clear() { shrink_to(0); }
  void resize(size_t count) {
    shrink_to(count);
    reserve(count);
    for (; size_ < count; ++size_) ::new (end()) T();
  }
  void resize(size_t count, T value) {
    shrink_to(count);
    reserve(count);
    for (; size_ < count; ++size_) ::new (end()) T(value);
  }
  template <std::forward_iterator It>
  void assign(It first, It last) {
    clear();
    append(first, last);
  }
  T* insert(const T* position, T value) {
    const ptrdiff_t index = position - begin();
    push_back(std::move(value));
    std::rotate(begin() + index, end() - 1, end());
    return begin() + index;
  }
  T* erase(const T* position) {
    T* place = begin() + (position - begin());
    std::move(place + 1, end(), place);
    pop_back();
    return place;
  }
  bool operator==(const SmallVector& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }
  /// @}

  /// Adds copies of a range, which must lie outside this vector, at the end.
  template <std::forward_iterator It>
  void append(It first, It last) {
    reserve(size_ + static_cast<size_t>(std::distance(first, last)));
    for (; first != last; ++first, ++size_) ::new (end()) T(*first);
  }

 private:
  T* room() { return reinterpret_cast<T*>(room_); }

  void shrink_to(size_t count) {
    while (size_ > count) pop_back();
  }

  void destroy() {
    clear();
    if (C10_UNLIKELY(data_ != room())) std::allocator<T>().deallocate(data_, capacity_);
  }

  // This vector must be empty and inline.
  void take(SmallVector& other) {
    if (other.data_ == other.room()) {
      for (T& element : other) ::new (data_ + size_++) T(std::move(element));
      other.clear();
    } else {
      data_ = std::exchange(other.data_, other.room());
      size_ = std::exchange(other.size_, 0);
      capacity_ = std::exchange(other.capacity_, N);
    }
  }

  C10_NOINLINE void grow(size_t needed) {
    const size_t capacity = std::max(needed, 2 * size_t{capacity_});
    if (capacity > UINT32_MAX) throw std::bad_alloc();
    T* larger = std::allocator<T>().allocate(capacity);
    const uint32_t size = size_;
    std::uninitialized_move(begin(), end(), larger);
    destroy();
    data_ = larger;
    size_ = size;
    capacity_ = static_cast<uint32_t>(capacity);
  }

  C10_NOINLINE T& grow_and_push(T&& value) {
    grow(size_t{size_} + 1);
    return *::new (data_ + size_++) T(std::move(value));
  }

  T* data_ = room();
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
  alignas(T) std::byte room_[N * sizeof(T)];
};

/// Sizes or strides. Five dimensions fit without an allocation.
using DimVector = SmallVector<int64_t, 5>;

}  // namespace c10
