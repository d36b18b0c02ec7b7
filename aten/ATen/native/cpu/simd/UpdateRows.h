/// \file
/// The innermost loops of the optimizers and of loss scaling, over Float or Double.
#pragma once

#include <ATen/native/stubs/Update.h>

namespace at::native::simd {

void update_row(Update rule, const UpdateProblem& problem);

/// Multiplies `values` by `factor`, and says whether all of them were finite.
bool unscale_row(ScalarType dtype, void* values, int64_t count, float factor);

}  // namespace at::native::simd
