/// \file
/// The stub behind adaptive max pooling of images, which other devices compose from gathers.
#pragma once

#include <ATen/native/stubs/OptionalStub.h>
#include <ATen/native/stubs/Windows.h>

namespace at::native {

/// As max_pool_stub, for reals, but an axis has only its size and its positions. Window i of n
/// covers the pixels from ⌊i · size / n⌋ up to ⌈(i + 1) · size / n⌉. No array is empty.
inline constinit OptionalStub<const MaxPoolProblem&> adaptive_max_pool_stub("adaptive max_pool");

}  // namespace at::native
