/// \file
/// Sequences of different lengths, stored with no padding.
///
/// The sequences are sorted, longest first, and laid out step by step: the first element of each,
/// then the second of each that has one, and so on. `batch_sizes[t]` says how many reach step `t`.
/// So a recurrent layer reads each step as one block, and its batch only ever shrinks.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// The elements of `batch_sizes`, once they are known to describe the rows of `data`.
std::vector<int64_t> checked_batch_sizes(const Tensor& data, const Tensor& batch_sizes);

}  // namespace at::native
