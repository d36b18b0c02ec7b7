/// \file
/// Puts a tensor into the form that the kernels of stubs/Lines.h take.
#pragma once

#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Lines.h>
#include <c10/core/impl/Strides.h>

namespace at::native {

/// The lines that run through `count` dimensions from `first`, in a contiguous tensor.
inline Lines lines_of(const Tensor& tensor, int64_t first, int64_t count = 1) {
  if (tensor.dim() == 0) return {tensor.scalar_type(), tensor.data_ptr(), 1, 1, 1};
  const IntArrayRef sizes = tensor.sizes();
  return {tensor.scalar_type(), tensor.data_ptr(), c10::impl::checked_numel(sizes.slice(0, first)),
          c10::impl::checked_numel(sizes.slice(first, count)),
          c10::impl::checked_numel(sizes.slice(first + count))};
}

}  // namespace at::native
