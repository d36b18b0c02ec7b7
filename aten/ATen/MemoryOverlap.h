/// \file
/// Refuses writes whose result would depend on the order of a loop.
///
/// Deciding overlap exactly is hard for arbitrary strides. Like PyTorch, these catch the common
/// cases and let the rest pass.
#pragma once

#include <ATen/core/TensorBase.h>

namespace at {

/// Throws if `written` sees one element in several places, as an expanded tensor does.
void assert_no_internal_overlap(const TensorBase& written);

/// Throws if the two share memory without being the very same elements in the same order.
void assert_no_partial_overlap(const TensorBase& written, const TensorBase& read);

/// Throws if the two share memory.
void assert_no_overlap(const TensorBase& written, const TensorBase& read);

}  // namespace at
