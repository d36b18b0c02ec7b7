/// \file
/// The table that an out-of-memory error prints.
///
/// A trace that is recording knows the most. Without one, Python can still list its live tensors,
/// and their graphs lead to the activations.
#pragma once

#include <ATen/core/TensorBody.h>
#include <glass/impl/History.h>

namespace glass::impl {

/// The table for `device` from a trace that is recording, or nothing if none knows of its memory.
std::string traced_memory_text(c10::Device device);

/// A tensor that the program holds.
struct LiveTensor {
  at::Tensor tensor;
  Role role;
  std::string module;
};

/// The table for `tensors` and their graphs, or nothing if no model has memory on `device`.
std::string live_memory_text(const std::vector<LiveTensor>& tensors, c10::Device device);

}  // namespace glass::impl
