/// \file
/// Copies whose two sides may differ in dtype, for kernels that work on a tile in a buffer.
///
/// Such a kernel copies its operands anyway. If the copy converts, the loops that compute are
/// compiled for Float, Double and Long only, and still take every dtype as it is stored.
#pragma once

#include <c10/core/ScalarType.h>

namespace at::native::cpu {

/// Contiguous elements whose dtype is known only at run time.
struct AnyArray {
  void* data;
  ScalarType dtype;

  AnyArray operator+(int64_t count) const {
    return {static_cast<char*>(data) + count * static_cast<int64_t>(elementSize(dtype)), dtype};
  }
};

/// A matrix of such elements. Strides are in elements.
struct AnyMatrix {
  AnyArray first;
  int64_t row_stride;
  int64_t column_stride;
};

void copy_converting(AnyArray to, AnyArray from, int64_t count);
void copy_converting(const AnyMatrix& to, const AnyMatrix& from, int64_t rows, int64_t columns);

}  // namespace at::native::cpu
