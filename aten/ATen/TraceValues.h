/// \file
/// Tells a trace what tensors hold: the elements of a small one, and statistics of any.
///
/// Note [Measuring changes nothing]
/// No operator is used, so no mode sees it, no generator moves and no allocator is asked. The
/// elements are read where they lie, or from a copy of the bytes once the device's stream has got
/// that far. Reading a result of compiled code would end its segment, so such a result gets a
/// ticket, and is measured once it has been computed, if it ever is. See \ref book_tracing.
#pragma once

#include <ATen/core/TensorBody.h>
#include <c10/trace/Entry.h>

namespace at::impl {

/// A tensor with no more elements than this is recorded whole.
inline constexpr int64_t kMostShownElements = 64;
/// The key of an object whose fields belong to the TENSOR before it.
inline constexpr const char* kMoreOfTensor = "+";
/// The name of the work that fetches a device's bytes, which is no part of the program.
inline constexpr const char* kReadForTrace = "read for the trace";

/// Why a tensor is measured.
enum class Measured : uint8_t {
  Operand,  ///< It is looked at as it is.
  Result,   ///< An operator has computed it, so a NaN in it counts in nan_results().
};

/// Adds what `tensor` holds to the TENSOR that `entry` ends with, if it has elements to be read.
void add_values(c10::impl::trace::Entry& entry, const Tensor& tensor, Measured as);

/// Reports the results of this thread's compiled code that have been computed since the last time.
void report_late_values();

/// How many results have had a NaN, in all traces so far.
uint64_t nan_results();

}  // namespace at::impl
