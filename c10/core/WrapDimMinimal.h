/// \file
/// Turns a dimension that may count from the end, such as -1, into a plain one.
#pragma once

#include <c10/macros/Macros.h>

#include <cstdint>

namespace c10 {
namespace detail {

int64_t wrap_unusual_dim(int64_t dim, int64_t rank, bool wrap_scalar);

}  // namespace detail

/// `dim` in `[0, rank)`, or a c10::IndexError. With `wrap_scalar`, a 0-dim tensor accepts 0 and -1.
inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank, bool wrap_scalar = true) {
  if (C10_LIKELY(dim >= -rank && dim < rank)) return dim < 0 ? dim + rank : dim;
  return detail::wrap_unusual_dim(dim, rank, wrap_scalar);
}

}  // namespace c10
