/// \file
/// Lets the layers above say, in an out-of-memory error, what the memory is being used for.
///
/// An allocator knows only bytes. A trace knows tensors and modules, and so does Python.
#pragma once

#include <c10/core/Device.h>

#include <optional>
#include <string>

namespace c10::impl {

/// `describe` gives the text to add for a device, or an empty one if it knows nothing.
void set_memory_describer(std::string (*describe)(Device));

/// Throws `error` again, with that text. An allocator calls it while it holds no lock.
[[noreturn]] void throw_with_memory_use(const OutOfMemoryError& error, Device device);

/// The device of this thread's last such error, once, if there was no text to add to it.
std::optional<Device> take_undescribed_device();

}  // namespace c10::impl
