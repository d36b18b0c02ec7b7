/// \file
/// An accessor that carries its own sizes and strides.
///
/// A TensorAccessor points to the geometry inside its tensor, which a GPU cannot read. This one is
/// passed to a kernel by value. It checks no index, and must not outlive the tensor's memory.
#pragma once

#include <c10/util/ArrayRef.h>

#include <cstdint>
#include <limits>

namespace at {

/// An accessor's pointer is a plain one.
template <class T>
struct DefaultPtrTraits {
  using PtrType = T*;  ///< The pointer.
};

/// An accessor's pointer is the only way to its memory, which the compiler may rely on.
template <class T>
struct RestrictPtrTraits {
  using PtrType = T* __restrict__;  ///< The pointer.
};

/// Borrows the elements of an `N`-dimensional tensor of `T`s, and finds them by an `Index`.
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits,
          class Index = int64_t>
class GenericPackedTensorAccessor {
 public:
  /// Looks at `data`. Throws unless there are `N` dimensions, and an `Index` reaches each element.
  GenericPackedTensorAccessor(T* data, c10::IntArrayRef sizes, c10::IntArrayRef strides)
      : data_(data) {
    TORCH_CHECK(sizes.size() == N, "packed_accessor: this needs a tensor of ", N,
                " dimensions, not one with sizes ", sizes);
    int64_t last = 0;
    for (size_t d = 0; d < N; ++d) {
      sizes_[d] = static_cast<Index>(sizes[d]);
      strides_[d] = static_cast<Index>(strides[d]);
      if (sizes[d] > 0) last += (sizes[d] - 1) * strides[d];
      TORCH_CHECK(sizes_[d] == sizes[d] && last <= std::numeric_limits<Index>::max(),
                  "packed_accessor: the sizes ", sizes, " need packed_accessor64");
    }
  }
  /// Looks at `data`, with `N` sizes and strides that are not checked.
  C10_HOST_DEVICE GenericPackedTensorAccessor(T* data, const Index* sizes, const Index* strides)
      : data_(data) {
    for (size_t d = 0; d < N; ++d) {
      sizes_[d] = sizes[d];
      strides_[d] = strides[d];
    }
  }

  /// The element at `index`, or an accessor with one dimension fewer.
  C10_HOST_DEVICE decltype(auto) operator[](Index index) const {
    T* first = data_ + index * strides_[0];
    if constexpr (N == 1) {
      return *first;
    } else {
      return GenericPackedTensorAccessor<T, N - 1, PtrTraits, Index>(first, sizes_ + 1,
                                                                     strides_ + 1);
    }
  }

  /// The length of one dimension.
  C10_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  /// The stride of one dimension.
  C10_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  /// The first element.
  C10_HOST_DEVICE T* data() const { return data_; }

 private:
  typename PtrTraits<T>::PtrType data_;
  Index sizes_[N];
  Index strides_[N];
};

/// What `packed_accessor32()` returns.
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, PtrTraits, int32_t>;

/// What `packed_accessor64()` returns.
template <class T, size_t N, template <class> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, PtrTraits, int64_t>;

}  // namespace at
