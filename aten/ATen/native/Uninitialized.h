/// \file
/// Makes new memory the same in every run, once deterministic algorithms have been asked for.
///
/// What `empty` returns is whatever the allocator had, so a program that reads it by mistake would
/// differ from run to run. NaN, or the largest integer, also makes the mistake show.
///
/// In PyTorch: `fill_empty_deterministic_`, in ATen/native/TensorFactories.h.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// If the Context asks for it, fills the storage of `tensor` from `first_byte` on.
void mark_uninitialized(const Tensor& tensor, size_t first_byte = 0);

/// The same for a new tensor, which it returns.
inline Tensor uninitialized(Tensor tensor) {
  mark_uninitialized(tensor);
  return tensor;
}

}  // namespace at::native
