/// \file
/// NumPy's `.npy` format: a Python literal that describes one array, and then its elements.
#pragma once

#include <ATen/core/TensorBody.h>
#include <torch/serialize/impl/Sink.h>
#include <torch/serialize/impl/Source.h>

namespace torch::serialize::impl {

inline constexpr uint64_t kMaxNpyHeader = uint64_t{1} << 20;

/// Reads versions 1.0 to 3.0. Arrays may follow each other in one stream, so `end`, if it is given,
/// gets the offset just past this one.
at::Tensor read_npy(Source& source, c10::Device device, uint64_t* end = nullptr);
/// Writes version 1.0, in C order.
void write_npy(Sink sink, const at::Tensor& tensor);

}  // namespace torch::serialize::impl
