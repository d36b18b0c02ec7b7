/// \file
/// The step between the two passes of a long FFT.
#pragma once

#include <c10/core/ScalarType.h>

namespace at::native::cpu {

/// Multiplies element (j, k) of a contiguous complex matrix by exp(∓2πi jk / n), where n is the
/// number of its elements. `dtype` is that of their parts, and `forward` makes the sign minus.
void apply_twiddles(void* matrix, ScalarType dtype, int64_t rows, int64_t columns, bool forward);

}  // namespace at::native::cpu
