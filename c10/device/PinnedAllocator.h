/// \file
/// Host memory that a device may copy to or from after the call has returned.
///
/// A GPU's copy engine needs pages that the system will not move, hence the name. What matters on
/// every device is lifetime: each copy is noted here, and a freed block is not handed out again
/// until its copies are over. Sizes are rounded up to a power of two, and blocks are never split.
///
/// In PyTorch: ATen/core/CachingHostAllocator.h.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Stream.h>

namespace c10::impl {

/// The allocator. Any thread may use it, and so may a forked child.
Allocator& pinned_allocator();

/// Whether the bytes came from it.
bool is_pinned(const DataPtr& data);
/// Notes that a copy to or from pinned bytes has been queued on `stream`.
void record_pinned_use(const DataPtr& data, const Stream& stream);
/// Gives its free blocks back to the system, once their copies are over.
void empty_pinned_cache();

}  // namespace c10::impl
