/// \file
/// The aliases with no history that autograd makes for its own bookkeeping.
///
/// A dispatch mode that follows tensors, as a graph capture does, must see where each came from. So
/// while one is there to see it, such an alias comes from a call of `detach`. Otherwise it is made
/// directly, which saves the call.
///
/// In PyTorch: `TensorImpl::shallow_copy_and_detach`, c10/core/TensorImpl.cpp.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::impl {

/// Whether an operator that was called on `tensor` now would pass through Python.
bool is_watched(const Tensor& tensor);

/// A new TensorImpl with the memory and version counter of `tensor`, and no autograd metadata.
Tensor bare_alias(const Tensor& tensor);

/// The same, by way of the dispatcher if the tensor is watched.
Tensor detached_alias(const Tensor& tensor);

}  // namespace at::impl
