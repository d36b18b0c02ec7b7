/// \file
/// How a kernel gets onto the simulated device.
#pragma once

#include <c10/core/Device.h>
#include <c10/util/ArrayRef.h>

#include <functional>
#include <string>
#include <vector>

/// The simulated accelerator. Programs reach it through `glass::sim`.
namespace c10::impl::sim {

/// Queues `kernel` on the current stream of `device`, and returns before it has run. It must own
/// all that it needs except the memory of tensors.
void launch(Device device, std::string name, std::function<void()> kernel);

/// A copy of a kernel's argument that outlives the call.
template <class T>
T owned(const T& argument) {
  return argument;
}
/// The same for a borrowed list.
template <class T>
std::vector<T> owned(ArrayRef<T> argument) {
  return argument.vec();
}

}  // namespace c10::impl::sim
