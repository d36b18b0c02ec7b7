/// \file
/// Gives the system back its pages after many small tensors have been freed.
///
/// glibc's `malloc` shrinks the heap only from its end, so one live block there, such as one that
/// our pool keeps, holds on to everything below it. `malloc_trim` also releases the pages in
/// between, but it walks the whole heap. So we count the bytes that we have from `malloc`, and trim
/// when they have fallen to half of their peak: a few times, however many tensors there were.
#pragma once

#include <cstddef>

namespace c10::impl {

/// Notes that a small block has been taken from `malloc`, or with a negative size, given back.
void note_heap_change(ptrdiff_t bytes) noexcept;

}  // namespace c10::impl
