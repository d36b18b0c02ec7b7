/// \file
/// The list type of the `Tensor?[]` arguments that `index` and `index_put_` take.
#pragma once

#include <cstddef>
#include <vector>

namespace c10 {

/// A `std::vector` under PyTorch's name. Copying it copies the elements, where PyTorch's shares.
template <class T>
class List : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  /// The element at `index`.
  T get(size_t index) const { return this->at(index); }
  /// Replaces the element at `index`.
  void set(size_t index, T value) { this->at(index) = std::move(value); }
  /// A copy of the elements.
  std::vector<T> vec() const { return *this; }
};

}  // namespace c10
