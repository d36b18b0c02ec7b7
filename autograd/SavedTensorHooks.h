/// \file
/// Lets a program decide how the tensors that backward needs are kept.
///
/// Saved tensors are most of a training step's memory. While a hook is set, a node holds whatever
/// the hook returns in their place: a compressed copy, a file's name, a recipe to compute them
/// again.
///
/// In PyTorch: ATen/SavedTensorHooks.h and torch/csrc/autograd/saved_variable_hooks.h.
#pragma once

#include <ATen/core/TensorBody.h>

#include <functional>
#include <memory>

namespace torch::autograd::impl {

/// What a node holds in place of a tensor.
struct PackedTensor : c10::intrusive_ptr_target {
  /// Gives the elements back. Each backward pass through the node asks again.
  virtual at::Tensor unpack() const = 0;
};

using PackHook = std::function<c10::intrusive_ptr<PackedTensor>(const at::Tensor&)>;

/// Sends the tensors that this thread saves to `hook`, and to no earlier one, until it is popped.
void push_pack_hook(PackHook hook);
void pop_pack_hook();

/// The hooks of a thread, the latest first.
struct PackHookStack {
  PackHook hook;
  PackHookStack* outer;
};
extern C10_FAST_TLS PackHookStack* pack_hooks;

/// Calls `hook`, with recording off, and checks that it leaves `tensor` as it was.
c10::intrusive_ptr<PackedTensor> run_pack_hook(const PackHook& hook, const at::Tensor& tensor);

}  // namespace torch::autograd::impl
