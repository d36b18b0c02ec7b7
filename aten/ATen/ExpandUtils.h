/// \file
/// The rule of broadcasting, and its inverse.
///
/// Sizes are lined up at the right. In each position they must be equal, or one must be 1 or
/// missing, and is then repeated. Repeating costs nothing: it is a stride of 0.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at {

/// The sizes that `a` and `b` broadcast to. Throws if there are none.
DimVector infer_size_dimvector(IntArrayRef a, IntArrayRef b);

/// The same, as a `std::vector`.
std::vector<int64_t> infer_size(IntArrayRef a, IntArrayRef b);

/// Whether `sizes` broadcast to exactly `wanted`.
bool is_expandable_to(IntArrayRef sizes, IntArrayRef wanted);

/// Sums `tensor` over the dimensions along which `sizes` would be repeated to match it.
Tensor sum_to(Tensor tensor, IntArrayRef sizes);

}  // namespace at
