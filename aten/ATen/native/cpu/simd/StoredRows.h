/// \file
/// Row functions that read their operands as they are stored, with no buffer in front.
///
/// A cheap functor takes less time than a trip through a buffer does. So the common ones have a
/// second loop, which widens and rounds 16-bit elements in registers, and keeps a broadcast number
/// in one. Its results are those of the functor's RowFunction, bit for bit.
#pragma once

#include <ATen/native/cpu/simd/Simd.h>

namespace at::native::simd {

/// The length of a row is a multiple of this.
inline constexpr int64_t kStoredBlock = 32;

struct StoredInput {
  const char* elements;  ///< Of the result's dtype, or null.
  float number;          ///< Stands for each of them, if there are none.
};

using StoredRowFunction = void (*)(void* out, const StoredInput* in, int64_t count,
                                   const Scalar* parameters);

/// Null unless `functor` has such a loop for `dtype`, which may be Float, Half or BFloat16.
StoredRowFunction stored_row(Pointwise functor, ScalarType dtype);

/// The Float kernel of a sum or an extreme, for terms of Half or BFloat16. Otherwise null.
const ReduceKernel* narrow_reduce_kernel(Reduce reduction, ScalarType stored);

}  // namespace at::native::simd
