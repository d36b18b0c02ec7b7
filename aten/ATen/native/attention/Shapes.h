/// \file
/// What the composed and the fused attention both ask of their operands.
#pragma once

#include <ATen/native/Operands.h>

#include <cmath>

namespace at::native {

/// The default keeps the variance of the scores from growing with the number of features.
inline double scale_or_default(std::optional<double> scale, const Tensor& query) {
  return scale.value_or(1 / std::sqrt(static_cast<double>(query.size(-1))));
}

/// Whether all three are [batch, heads, length, features], as the fused kernel needs them.
inline bool have_flash_shapes(const Tensor& query, const Tensor& key, const Tensor& value) {
  return query.dim() == 4 && key.dim() == 4 && key.sizes() == value.sizes() && query.numel() > 0 &&
         key.numel() > 0 && query.size(0) == key.size(0) && query.size(1) % key.size(1) == 0 &&
         query.size(3) == key.size(3);
}

}  // namespace at::native
