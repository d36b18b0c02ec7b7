/// \file
/// Copies a matrix of reals to one of another dtype. It is how a kernel widens a block of 16-bit
/// operands as it packs them, and rounds a block of finished sums.
#pragma once

#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/StoredMatrices.h>
#include <c10/core/ScalarType.h>

#include <algorithm>

namespace at::native::cpu {

/// The same as copy_tile(), for tiles of two dtypes.
void convert_matrix(const Tile& to, ScalarType to_dtype, const Tile& from, ScalarType from_dtype);

/// The same as copy_matrix(), for matrices that may be of two types.
template <class To, class From>
void convert_matrix(Strided<To> to, Strided<const From> from, int64_t rows, int64_t columns) {
  if constexpr (std::is_same_v<To, From>) {
    copy_matrix<To>(to, from, rows, columns);
  } else {
    if constexpr (std::is_same_v<To, opmath_type<From>>) {
      // Contiguous rows, which may be short, are widened many to a call.
      constexpr int64_t kBatch = 64;
      if (to.column_stride == 1 && from.column_stride == 1) {
        int64_t starts[kBatch];
        for (int64_t i = 0; i < std::min(rows, kBatch); ++i) starts[i] = i * from.row_stride;
        for (int64_t row = 0; row < rows; row += kBatch) {
          simd::stored_kernels<From>().widen_rows(to.data + row * to.row_stride, to.row_stride,
                                                  from.data + row * from.row_stride, starts,
                                                  std::min(kBatch, rows - row), columns);
        }
        return;
      }
    }
    const auto tile = [&]<class T>(Strided<const T> matrix) {
      constexpr auto kBytes = static_cast<int64_t>(sizeof(T));
      return Tile{reinterpret_cast<char*>(const_cast<T*>(matrix.data)),
                  matrix.column_stride * kBytes, matrix.row_stride * kBytes, columns, rows};
    };
    convert_matrix(tile(Strided<const To>(to)), CppTypeToScalarType<To>::value, tile(from),
                   CppTypeToScalarType<From>::value);
  }
}

}  // namespace at::native::cpu
