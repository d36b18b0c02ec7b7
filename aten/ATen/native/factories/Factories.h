/// \file
/// What the operators that make tensors share.
#pragma once

#include <ATen/EmptyTensor.h>

namespace at::native {

/// An uninitialised tensor, of `fallback` if the options have no dtype.
inline Tensor empty_or(IntArrayRef sizes, TensorOptions options, ScalarType fallback) {
  return detail::empty(sizes, options.scalar_type_opt().value_or(fallback), options.device());
}

/// Makes a tensor whose values are worked out on the host. `fill` is given a contiguous CPU tensor
/// of `working` dtype, which is then converted and moved as need be. On Meta it is not called.
template <class Fill>
Tensor made_on_host(IntArrayRef sizes, ScalarType dtype, Device device, ScalarType working,
                    Fill fill) {
  Tensor result = detail::empty(sizes, dtype, device);
  if (result.is_meta() || result.numel() == 0) return result;
  const Tensor staged =
      device.is_cpu() && working == dtype ? result : detail::empty(sizes, working, kCPU);
  fill(staged);
  if (!staged.is_same(result)) result.copy_(staged, /*non_blocking=*/true);
  return result;
}

}  // namespace at::native
