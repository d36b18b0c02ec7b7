/// \file
/// The innermost loops that work on a block of a matrix, and not on a row. They are picked at run
/// time as Simd.h's are.
#pragma once

#include <cstddef>
#include <cstdint>

namespace at::native::simd {

/// Copies the `rows` contiguous rows of `in` to the columns of `out`. Strides are in bytes.
using Transposer = void (*)(char* out, int64_t out_stride, const char* in, int64_t in_stride,
                            int64_t rows, int64_t columns);

/// The one for elements of 1, 2, 4 or 8 bytes.
Transposer transposer(size_t element_bytes);

/// `c = alpha * a * b + beta * c + bias`, where b is a panel: a matrix a few vectors wide.
///
/// The elements of a are used one at a time, so they may lie anywhere: element (i, l) is
/// `a[a_rows[i] + a_steps[l]]`. That is what lets the same loop slide a window over an image.
template <class T>
struct PanelProduct {
  int64_t rows;
  int64_t columns;  ///< At most `panel_columns`.
  int64_t steps;    ///< The terms of each sum.
  const T* a;
  const int64_t* a_rows;
  const int64_t* a_steps;
  const T* b;  ///< Its rows are contiguous, and are read up to the end of their last vector.
  int64_t b_stride;
  T* c;  ///< Row i starts at `c[c_rows[i]]`, and is contiguous. Rows may overlap if beta is 1.
  const int64_t* c_rows;
  T alpha = 1;
  T beta = 0;               ///< If it is 0, c is not read.
  const T* bias = nullptr;  ///< One for each column, or null.
};

/// The loops for BFloat16 in words of two terms. See Note [Pairs].
struct PairKernels {
  /// a and b hold words, and `steps` counts those. It is null where the processor has no such
  /// instruction, or widening is as quick.
  void (*multiply)(const PanelProduct<float>& product);
  /// If not, the rows of a must be contiguous and evenly spaced. Both factors are then read as
  /// whole tiles, and must hold zeros past the last step.
  bool takes_any_offsets;
  /// Makes word i of `first[i]` and `second[i]`.
  void (*interleave)(void* words, const void* first, const void* second, int64_t count);
};

/// Those for the instruction set in use. A test may put its own in their place.
PairKernels& pair_kernels();

/// The loops for Float or Double.
template <class T>
struct BlockKernels {
  int64_t lanes;
  int64_t panel_columns;
  void (*multiply)(const PanelProduct<T>& product);

  /// `count`, rounded up to whole vectors.
  int64_t padded(int64_t count) const { return (count + lanes - 1) & -lanes; }
};

/// Those for the instruction set in use.
template <class T>
const BlockKernels<T>& block_kernels();
template <>
const BlockKernels<float>& block_kernels();
template <>
const BlockKernels<double>& block_kernels();

}  // namespace at::native::simd
