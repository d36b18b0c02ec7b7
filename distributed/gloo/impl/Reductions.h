/// \file
/// The loops with which Gloo's algorithms combine what ranks send.
#pragma once

#include <c10/core/ScalarType.h>
#include <distributed/Types.h>

namespace c10d::impl {

/// `out[i] = op(a[i], b[i])`. `out` may be `a` or `b`.
using Combine = void (*)(void* out, const void* a, const void* b, size_t count);

/// For a basic dtype and an op that suits it. AVG is the mean of the two. MIN and MAX pass on NaN.
Combine combiner_for(c10::ScalarType dtype, ReduceOp op);

/// Divides floating point elements in place.
void divide(void* data, size_t count, c10::ScalarType dtype, int divisor);

}  // namespace c10d::impl
