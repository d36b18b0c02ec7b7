/// \file
/// Copies between the host and an accelerator, and between two accelerators.
///
/// A device's copy engine moves runs of bytes and nothing else. So a conversion of dtype or layout
/// happens on one side, through a temporary. See \ref book_devices.
///
/// In PyTorch: ATen/native/cuda/Copy.cu.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Whether a copy must cross. A single number from the host travels as a kernel's argument.
inline bool needs_transfer(const Tensor& to, const Tensor& from) {
  return to.device() != from.device() && !to.is_meta() && !(from.is_cpu() && from.dim() == 0);
}

/// Copies `from` into `to`. Unless `non_blocking`, a copy to or from the host is over on return.
Tensor& transfer(Tensor& to, const Tensor& from, bool non_blocking);

/// Waits for the current stream, and reads one element of a tensor on an accelerator.
Scalar fetch_first_element(const Tensor& self);

}  // namespace at::native
