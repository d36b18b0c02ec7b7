/// \file
/// Tensors over memory that the program already has.
#pragma once

#include <ATen/core/TensorBody.h>

#include <functional>

namespace at {

/// A tensor over `data`, with no copy. `deleter`, if there is one, is called when the last tensor
/// over it goes; otherwise the memory must outlive them all. The storage cannot grow.
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                 const std::function<void(void*)>& deleter, const TensorOptions& options = {});
/// The same, with no deleter.
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                 const TensorOptions& options = {});
/// The same, for contiguous elements.
Tensor from_blob(void* data, IntArrayRef sizes, const std::function<void(void*)>& deleter,
                 const TensorOptions& options = {});
/// The same, for contiguous elements and with no deleter.
Tensor from_blob(void* data, IntArrayRef sizes, const TensorOptions& options = {});

}  // namespace at
