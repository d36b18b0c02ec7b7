/// \file
/// Runs what users have attached to tensors and nodes.
#pragma once

#include <autograd/Node.h>

namespace torch::autograd::impl {

/// Adds a hook for the gradient of `tensor`, and returns its position.
unsigned register_hook(const Variable& tensor, TensorHooks::value_type hook);
void remove_hook(const Variable& tensor, unsigned position);

/// Passes the gradients that have arrived at `node` through their tensors' hooks, and fills the
/// `grad()` of the tensors that retain it. This happens even if the node itself need not run.
void run_tensor_hooks(Node& node, variable_list& inputs);

/// Runs `node` between its own hooks.
variable_list run_with_hooks(Node& node, variable_list&& inputs);

}  // namespace torch::autograd::impl
