/// \file
/// Reads and writes single elements at the speed of a plain array.
///
/// `t[i][j]` makes two views through the dispatcher. An accessor checks the dtype and the rank
/// once, and from then on only multiplies by strides. It checks no index, autograd does not see its
/// writes, and it must not outlive its tensor.
///
///     auto cells = t.accessor<float, 2>();
///     cells[i][j] += 1;
#pragma once

#include <c10/util/ArrayRef.h>

#include <cstddef>
#include <cstdint>

namespace at {

/// Borrows the elements of an `N`-dimensional CPU tensor of `T`s.
template <class T, size_t N>
class TensorAccessor {
 public:
  /// Looks at `data` with the given geometry.
  TensorAccessor(T* data, const int64_t* sizes, const int64_t* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  /// The element at `index`, or an accessor with one dimension fewer.
  decltype(auto) operator[](int64_t index) const {
    T* first = data_ + index * strides_[0];
    if constexpr (N == 1) {
      return *first;
    } else {
      return TensorAccessor<T, N - 1>(first, sizes_ + 1, strides_ + 1);
    }
  }

  /// The length of each dimension.
  IntArrayRef sizes() const { return {sizes_, N}; }
  /// The stride of each dimension.
  IntArrayRef strides() const { return {strides_, N}; }
  /// The length of one dimension.
  int64_t size(int64_t dim) const { return sizes_[dim]; }
  /// The stride of one dimension.
  int64_t stride(int64_t dim) const { return strides_[dim]; }
  /// The first element.
  T* data() const { return data_; }

 private:
  T* data_;
  const int64_t* sizes_;
  const int64_t* strides_;
};

}  // namespace at
