/// \file
/// Puts a tensor into the form that the kernels of stubs/Lines.h take.
#pragma once

#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Lines.h>
#include <c10/core/impl/Strides.h>

namespace at::native {

/// `tensor`, contiguous and in whichever of Float, Double and Long holds its elements exactly.
inline Tensor in_line_dtype(const Tensor& tensor) {
  if (tensor.is_floating_point() || tensor.scalar_type() == kLong) return widened(tensor);
  return tensor.to(kLong, false, false, MemoryFormat::Contiguous);
}

/// The lines that run through `count` dimensions from `first`, in a result of in_line_dtype().
inline Lines lines_of(const Tensor& tensor, int64_t first, int64_t count = 1) {
  if (tensor.dim() == 0) return {tensor.scalar_type(), tensor.data_ptr(), 1, 1, 1};
  const IntArrayRef sizes = tensor.sizes();
  return {tensor.scalar_type(), tensor.data_ptr(), c10::impl::checked_numel(sizes.slice(0, first)),
          c10::impl::checked_numel(sizes.slice(first, count)),
          c10::impl::checked_numel(sizes.slice(first + count))};
}

}  // namespace at::native
