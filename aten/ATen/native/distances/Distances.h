/// \file
/// What `cdist` and its gradient must agree on.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Whether the distances go by a matrix product, which is quick but loses digits between near
/// points. The modes are 0 for when there are many points, 1 for always and 2 for never.
bool distances_by_product(const Tensor& x1, const Tensor& x2, double order,
                          std::optional<int64_t> mode);

/// Otherwise, how many rows of `x1` to take at once, so that their differences fit in a cache.
int64_t rows_at_once(const Tensor& x1, const Tensor& x2);

}  // namespace at::native
