/// \file
/// Tells a trace about a copy that the caller may not know of.
#pragma once

#include <ATen/core/TensorBase.h>
#include <c10/trace/Recorder.h>

namespace at::impl {

/// Reports that `source` is about to be copied into a new tensor of `dtype`. `reason` is one word,
/// and `why` a sentence.
C10_COLD void report_copy(const TensorBase& source, ScalarType dtype, const char* reason,
                          std::string_view why,
                          c10::impl::trace::Source place = c10::impl::trace::Source::here());

}  // namespace at::impl
