/// \file
/// The loops of a softmax, forward or backward. They are picked at run time as Simd.h's are.
#pragma once

#include <ATen/native/stubs/Softmax.h>

namespace at::native::simd {

/// Does the rows `[begin, end)` of a problem whose `inner` is 1.
void softmax_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end);

inline constexpr int64_t kWidestBand = 512;

/// Cuts each [length, inner] matrix into bands of `width` columns, and does those `[begin, end)`.
void softmax_bands(const SoftmaxProblem& problem, int64_t width, int64_t begin, int64_t end);

}  // namespace at::native::simd
