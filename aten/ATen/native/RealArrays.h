/// \file
/// Hands a tensor to a kernel in the dtype in which it is stored.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/RealArray.h>

namespace at::native {

/// `tensor`, contiguous. An undefined one stays so.
inline Tensor contiguous_if_defined(const Tensor& tensor) {
  return tensor.defined() ? tensor.contiguous() : tensor;
}

/// The elements of a dense `tensor`, in the order of memory. An undefined one gives no array.
inline RealArray real_array(const Tensor& tensor) {
  return tensor.defined() ? RealArray{tensor.data_ptr(), tensor.scalar_type()} : RealArray{};
}

}  // namespace at::native
