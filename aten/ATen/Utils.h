/// \file
/// Small functions on tensors that are no operators.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at {

/// \name The methods of the same names
/// @{
int64_t numel(const Tensor& tensor);
int64_t size(const Tensor& tensor, int64_t dim);
int64_t stride(const Tensor& tensor, int64_t dim);
bool is_floating_point(const Tensor& tensor);
bool is_same_size(const Tensor& tensor, const Tensor& other);
/// @}

/// The device of `tensor`, unless that is undefined. It is what an OptionalDeviceGuard takes.
std::optional<Device> device_of(const Tensor& tensor);

}  // namespace at
