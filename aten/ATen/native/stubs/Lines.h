/// \file
/// An array seen as lines of elements, as the stubs of scans and moments take it.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// A contiguous array with the sizes `[outer, length, inner]`. A line runs along the middle one.
struct Lines {
  ScalarType dtype;
  const void* data;
  int64_t outer;
  int64_t length;
  int64_t inner;
};

}  // namespace at::native
