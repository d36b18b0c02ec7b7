/// \file
/// The stub for a product on a GPU that adds a bias as it writes its result.
#pragma once

#include <ATen/native/stubs/Gemm.h>

namespace at::native {

/// `c = alpha * a * b + bias`, where the bias is one contiguous row of the factors' dtype. The
/// library may decline, and the last argument is set to whether the product was queued.
inline constinit DispatchStub<const GemmProblem&, const void*, bool*> gemm_with_bias_stub(
    "gemm with bias");

}  // namespace at::native
