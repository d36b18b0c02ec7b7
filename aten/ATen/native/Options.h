/// \file
/// What generated code does with the options of a factory: dtype, layout, device and pinning.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// A schema has no `requires_grad`, so the flag would be lost. `torch::` factories take it off the
/// options, and set it on the result.
inline void check_no_requires_grad(const TensorOptions& options, const char* name) {
  TORCH_CHECK(!options.requires_grad(), name, ": only the factories of the namespace torch obey ",
              "`requires_grad` in their options; call set_requires_grad() on the result");
}

/// The keys with which a factory goes on from BackendSelect.
inline DispatchKeySet backend_keys(std::optional<Device> device) {
  return DispatchKeySet(toBackendComponent(device ? device->type() : kCPU)).add(DispatchKey::Dense);
}

/// Packs a schema's four options. Throws if no backend can honour them.
inline TensorOptions pack_options(std::optional<ScalarType> dtype, std::optional<Layout> layout,
                                  std::optional<Device> device, std::optional<bool> pin_memory) {
  if (layout) c10::impl::check_has_backend(*layout);
  // Each setter copies the options just after a byte of them was written, which stalls a processor.
  TensorOptions options = dtype ? TensorOptions(*dtype) : TensorOptions();
  if (device) options = options.device(device);
  return pin_memory ? options.pinned_memory(pin_memory) : options;
}

/// `made`, moved to pinned memory if that is wanted and it is not there yet.
inline Tensor pinned_if(std::optional<bool> wanted, Tensor made) {
  return C10_UNLIKELY(wanted.value_or(false)) ? made.pin_memory() : std::move(made);
}

}  // namespace at::native
