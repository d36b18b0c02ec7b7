/// \file
/// Lets a loop over floats or doubles work on an array of another real dtype, a tile at a time.
///
/// The tile is the caller's, and is small enough to stay in the first cache. So a 16-bit tensor is
/// read from memory as 16 bits, and is rounded once, when it is written.
#pragma once

#include <ATen/native/cpu/simd/Simd.h>
#include <ATen/native/stubs/RealArray.h>

namespace at::native::cpu {

template <class T>
class WideArray {
 public:
  explicit WideArray(RealArray array)
      : data_(static_cast<char*>(array.data)),
        bytes_(static_cast<int64_t>(elementSize(array.dtype))) {
    if (!array || array.dtype == c10::impl::dtype_of<T>) return;
    load_ = simd::converter(c10::impl::dtype_of<T>, array.dtype);
    store_ = simd::converter(array.dtype, c10::impl::dtype_of<T>);
  }

  /// Whether it needs a tile. If it does not, the tile may be null and the count of any size.
  bool converts() const { return load_ != nullptr; }

  /// The elements from `at`, if it does not convert. Null if there is no array.
  T* in_place(int64_t at) const {
    return data_ != nullptr ? reinterpret_cast<T*>(data_) + at : nullptr;
  }

  /// The `count` elements from `at`, where they lie or else in `tile`. Null if there is no array.
  const T* read(int64_t at, int64_t count, T* tile) const {
    if (!converts()) return in_place(at);
    const void* first = data_ + at * bytes_;
    load_(tile, &first, count, nullptr);
    return tile;
  }

  /// Where to compute the elements from `at`. Pass that to commit() afterwards.
  T* target(int64_t at, T* tile) const { return converts() ? tile : in_place(at); }

  void commit(int64_t at, int64_t count, const T* computed) const {
    const void* first = computed;
    if (converts()) store_(data_ + at * bytes_, &first, count, nullptr);
  }

 private:
  char* data_;
  int64_t bytes_;
  simd::RowFunction load_ = nullptr;
  simd::RowFunction store_ = nullptr;
};

}  // namespace at::native::cpu
