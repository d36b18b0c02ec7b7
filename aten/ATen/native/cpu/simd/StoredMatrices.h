/// \file
/// The loops that read a matrix once, in the dtype in which it is stored.
///
/// Memory is what holds such a loop back. So Half and BFloat16 stay narrow until they are in a
/// register, and take half the time that Float does.
#pragma once

#include <ATen/Dispatch.h>

#include <cstdint>

namespace at::native::simd {

/// The products of one matrix with each of a few vectors. All three arrays have contiguous rows.
template <class S, class V = opmath_type<S>>
struct ThinProduct {
  int64_t count;    ///< The rows of `vectors` and of `sums`.
  int64_t results;  ///< The columns of `sums`.
  int64_t terms;    ///< The columns of `vectors`.
  const S* matrix;
  int64_t stride;
  const V* vectors;
  int64_t vectors_stride;
  opmath_type<S>* sums;  ///< Each row is written up to the end of its last vector.
  int64_t sums_stride;
};

/// The loops for Float, Double, Half or BFloat16.
template <class S>
struct StoredKernels {
  /// For a matrix with a row for each result: a sum is the dot product of a row and a vector.
  void (*dot_rows)(const ThinProduct<S>& product);
  /// The same for vectors of BFloat16, with an instruction that multiplies and adds two pairs in
  /// each lane, and takes subnormals for zero. It is null where that is not known to be quicker.
  void (*dot_rows_by_pairs)(const ThinProduct<S, S>& product);
  /// For one with a row for each term: the sums total the rows, each times an element of a vector.
  void (*weigh_rows)(const ThinProduct<S>& product);
  /// Sets row i of `out` to the `length` elements from `in[starts[i]]` on.
  void (*widen_rows)(opmath_type<S>* out, int64_t out_stride, const S* in, const int64_t* starts,
                     int64_t rows, int64_t length);
};

/// Those for the instruction set in use.
template <class S>
const StoredKernels<S>& stored_kernels();

}  // namespace at::native::simd
