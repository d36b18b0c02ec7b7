/// \file
/// What the generated kernels call to turn one implementation into its other forms.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Copies `result`, whose sizes `self` must have, into `self`.
Tensor& write_in_place(Tensor& self, const Tensor& result);

/// Copies `result` into `out`, resizing that if need be.
Tensor& write_out(Tensor& out, const Tensor& result);

/// The keys with which a factory goes on from BackendSelect.
inline DispatchKeySet backend_keys(std::optional<Device> device) {
  return DispatchKeySet(toBackendComponent(device ? device->type() : kCPU)).add(DispatchKey::Dense);
}

/// Packs a schema's four options. Throws if no backend can honour them.
inline TensorOptions pack_options(std::optional<ScalarType> dtype, std::optional<Layout> layout,
                                  std::optional<Device> device, std::optional<bool> pin_memory) {
  if (layout) check_has_backend(*layout);
  TORCH_CHECK(!pin_memory.value_or(false),
              "pinned memory is for copies to an accelerator, and there is none");
  return TensorOptions().dtype(dtype).device(device);
}

}  // namespace at::native
