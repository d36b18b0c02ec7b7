/// \file
/// Arithmetic on sizes and strides, with no tensor involved.
///
/// Element `[i, j]` lies `i * strides[0] + j * strides[1]` elements past the first. The stride of a
/// dimension of size 1 is never multiplied by anything but 0, so the tests here ignore it.
#pragma once

#include <c10/core/MemoryFormat.h>
#include <c10/util/ArrayRef.h>

namespace c10::impl {

/// The most dimensions that a tensor may have.
inline constexpr size_t kMaxDims = 64;

/// The product of `sizes`. Throws if one is negative or the product overflows.
int64_t checked_numel(IntArrayRef sizes);

/// The bytes that a storage needs to hold this view. Throws if that overflows.
int64_t bytes_spanned(IntArrayRef sizes, IntArrayRef strides, int64_t offset, size_t itemsize);

/// The strides of a new tensor in `format`.
DimVector strides_for(IntArrayRef sizes, MemoryFormat format = MemoryFormat::Contiguous);

/// Whether the elements lie as those of a new tensor in `format` would.
bool has_format(IntArrayRef sizes, IntArrayRef strides, MemoryFormat format);

/// Whether the dimensions are in channels-last order, though perhaps with gaps.
bool is_ordered_channels_last(IntArrayRef sizes, IntArrayRef strides);

/// Whether some order of the dimensions is contiguous: no gaps, and no element seen twice.
bool is_non_overlapping_and_dense(IntArrayRef sizes, IntArrayRef strides);

}  // namespace c10::impl
