/// \file
/// Tells a trace which tensors are parameters, buffers, gradients and optimizer state.
///
/// An allocator sees only bytes, and most of these tensors are older than the trace. So modules and
/// optimizers name theirs, in both languages. Call these only while the layer `module` is recorded.
#pragma once

#include <ATen/core/TensorBody.h>

namespace torch::detail {

/// Reports a parameter and its gradient. `module` and `name` are empty if they are not known.
void report_parameter(const at::Tensor& parameter, std::string_view module, std::string_view name);
void report_buffer(const at::Tensor& buffer, std::string_view module, std::string_view name);
/// Reports what an optimizer keeps for `parameter` under `key`.
void report_state(const at::Tensor& parameter, std::string_view key, const at::Tensor& state);

}  // namespace torch::detail
