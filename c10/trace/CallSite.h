/// \file
/// Notes where the user's program is, as cheaply as can be.
///
/// For C++ that is a few return addresses, which the reader of the trace turns into a line. An
/// interpreter knows better where its program is, and registers a function that says.
#pragma once

#include <c10/trace/Entry.h>

namespace c10::impl::trace {

using ReturnAddresses = SmallVector<uintptr_t, 32>;

/// The calls that led here, innermost first, as far as a little way into the user's program.
ReturnAddresses capture_return_addresses();

/// `capture` adds the object `site`, with `file`, `line` and `function`, or returns false.
void set_interpreter_site_capture(bool (*capture)(Entry&));
bool add_interpreter_site(Entry& entry);

/// Whether a Span that was marked with Entry::as_call() is open on this thread.
bool is_inside_call();

/// Marks the innermost open call as a primitive: one that does work, and not only other calls.
void mark_primitive();
/// Whether a call with that mark is open on this thread.
bool is_inside_primitive();
/// Whether it is the innermost call.
bool is_innermost_call_primitive();

}  // namespace c10::impl::trace
