/// \file
/// Reads IDX, the format of MNIST: two zero bytes, a byte for the element type, a byte for the
/// rank, a big-endian 32-bit size for each dimension, and then the elements.
#pragma once

#include <ATen/core/TensorBody.h>

#include <string>

namespace torch::detail {

/// The Byte tensor of `rank` dimensions in the file at `path`, which may be gzipped. Anything else
/// in the file is a c10::Error that names it. A header that lies causes no large allocation.
at::Tensor read_idx(const std::string& path, int rank);

}  // namespace torch::detail
