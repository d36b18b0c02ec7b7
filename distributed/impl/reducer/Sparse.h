/// \file
/// The sum of the ranks' sparse gradients.
///
/// Each rank has entries for other rows, and another number of them, so no buffer can be added up
/// element by element. Every rank gathers all the entries instead, and adds those of equal rows.
#pragma once

#include <distributed/Backend.h>

namespace c10d::impl {

/// The sum over `group` of `gradient`, which has sparse rows as an embedding's has, or is undefined
/// if this rank has none for `parameter`.
at::Tensor sum_of_sparse_rows(Backend& group, const at::Tensor& gradient,
                              const at::Tensor& parameter);

}  // namespace c10d::impl
