/// \file
/// The seam between the two halves of an operator.
///
/// Above it, device-independent code checks the arguments and allocates the result. Below it, a
/// backend's kernel does the arithmetic. On the Meta device there is nothing below.
///
/// Note [What a kernel may see]
/// A stub's arguments are plain values: pointers, geometry and numbers. A kernel gets no Tensor,
/// calls no operator and reads no thread-local setting. That is what lets a device copy the
/// arguments into a queue and return before the kernel has run. For the same reason, a struct among
/// them owns its lists, and points to nothing but the memory of tensors.
///
/// See \ref book_map. In PyTorch: ATen/native/DispatchStub.h.
#pragma once

#include <c10/core/DispatchKey.h>
#include <c10/sim/Launch.h>
#include <c10/trace/Recorder.h>

#include <array>

namespace at::native {

/// Says, for the trace, how each backend runs its kernels.
inline constinit std::array<std::string (*)(), num_backends> describe_backend = {};

/// Such as "pointwise Add".
std::string kernel_name(const char* family, const char* member);
/// The event for a launch of the kernel that was registered at `place`.
c10::impl::trace::Entry describe_launch(std::string_view name, Device device,
                                        c10::impl::trace::Source place);

template <class... Args>
class DispatchStub {
 public:
  using Kernel = void (*)(Args...);

  constexpr explicit DispatchStub(const char* name) : name_(name) {}

  void set_kernel(DeviceType type, Kernel kernel,
                  c10::impl::trace::Source place = c10::impl::trace::Source::here()) {
    kernels_[slot(type)] = kernel;
    places_[slot(type)] = place;
  }

  // [launch]
  void operator()(Device device, Args... args) const {
    if (device.is_meta()) return;
    if (C10_UNLIKELY(device.is_privateuseone())) return queue_on_sim(device, args...);
    const Kernel kernel = kernels_[slot(device.type())];
    TORCH_CHECK_NOT_IMPLEMENTED(kernel != nullptr, "there is no ", name_, " kernel for ", device);
    const c10::impl::trace::Span span(
        [&] { return describe_launch(label(args...), device, places_[slot(device.type())]); });
    kernel(args...);
  }
  // [launch]

 private:
  static size_t slot(DeviceType type) { return static_cast<size_t>(toBackendComponent(type)); }

  // A stub that serves a family takes the member first, and the trace names it.
  template <class First, class... Rest>
  std::string label(const First& first, const Rest&... /*rest*/) const {
    if constexpr (requires { name_of(first); }) {
      return kernel_name(name_, name_of(first));
    } else {
      return name_;
    }
  }

  // [sim]
  // The simulated device has no kernels of its own. It runs the CPU's later, on a stream's thread.
  C10_COLD void queue_on_sim(Device device, Args... args) const {
    const Kernel kernel = kernels_[slot(kCPU)];
    TORCH_CHECK_NOT_IMPLEMENTED(kernel != nullptr, "there is no ", name_, " kernel for ", device);
    c10::impl::sim::launch(
        device, label(args...),
        [kernel, ... copies = c10::impl::sim::owned(args)] { kernel(copies...); });
  }
  // [sim]

  const char* name_;
  Kernel kernels_[num_backends] = {};
  c10::impl::trace::Source places_[num_backends] = {};
};

}  // namespace at::native
