/// \file
/// What every operator call on an accelerator passes through, just above its backend kernel.
///
/// A generated wrapper lists its tensors and makes a DeviceCall. That checks that they are on one
/// device, makes that device current, and tells the race checker what the call reads and writes. An
/// operator needs no code of its own for any of it, and nothing is boxed. The CPU is one device and
/// has no streams, so its wrappers leave this out.
///
/// In PyTorch: the wrappers in the generated RegisterCUDA.cpp, and torch/cuda/_sanitizer.py.
#pragma once

#include <ATen/core/TensorBody.h>
#include <c10/core/DeviceGuard.h>
#include <c10/device/OperatorScope.h>

#include <span>

namespace at::impl {

/// Borrows one argument of a call that holds tensors.
class DeviceArgument {
 public:
  using Indices = List<std::optional<Tensor>>;

  static constexpr int kWritten = 1;
  static constexpr int kMayBeOnHost = 2;  ///< The host reads it, or uploads it.
  static constexpr int kAnywhere = 4;     ///< The operator moves it between devices.

  DeviceArgument(const char* name, const Tensor& tensor, int flags = 0)
      : name_(name), tensors_(tensor), flags_(flags) {}
  DeviceArgument(const char* name, const std::optional<Tensor>& tensor, int flags = 0)
      : name_(name), tensors_(tensor ? TensorList(*tensor) : TensorList()), flags_(flags) {}
  DeviceArgument(const char* name, TensorList tensors, int flags = 0)
      : name_(name), tensors_(tensors), flags_(flags) {}
  DeviceArgument(const char* name, const Indices& indices, int flags = 0)
      : name_(name), indices_(&indices), flags_(flags) {}

  const char* name() const { return name_; }
  bool is(int flag) const { return (flags_ & flag) != 0; }
  /// Shows `visit` each of its tensors that is defined.
  void for_each(function_ref<void(const Tensor&)> visit) const;

 private:
  const char* name_;
  TensorList tensors_;
  const Indices* indices_ = nullptr;
  int flags_;
};

/// What a call with these arguments reads and writes, of the memory that a stream may be using.
std::vector<c10::impl::races::Access> accesses_of(std::span<const DeviceArgument> arguments);

/// Lives on the stack of a wrapper.
class DeviceCall {
 public:
  /// `wanted` is the operator's `device` argument, if it has one.
  DeviceCall(const char* name, std::span<const DeviceArgument> arguments,
             std::optional<Device> wanted = std::nullopt);
  DeviceCall(const DeviceCall&) = delete;
  DeviceCall& operator=(const DeviceCall&) = delete;
  ~DeviceCall();

 private:
  struct ListAccesses {
    std::vector<c10::impl::races::Access> operator()() const { return accesses_of(arguments); }
    std::span<const DeviceArgument> arguments;
  };

  OptionalDeviceGuard guard_;
  ListAccesses list_accesses_;
  c10::impl::OperatorScope scope_;
};

}  // namespace at::impl
