/// \file
/// Where a writer's bytes go, and how they replace a file all at once.
///
/// Writers never seek, so a pipe or a compressor serves as well as a file.
#pragma once

#include <c10/util/FunctionRef.h>

#include <string>
#include <string_view>

namespace torch::serialize::impl {

/// Takes all of the bytes, or throws.
using Sink = c10::function_ref<void(std::string_view bytes)>;

/// Gives `write` a sink, and makes what it wrote the file `path`.
///
/// The bytes go to a new file in the same folder, which is renamed once they are all on the disk.
/// So an error, a full disk or a kill leaves an older file whole. Links are followed and the older
/// file's permissions kept. A pipe or a device is written directly.
void write_atomically(const std::string& path, c10::function_ref<void(Sink)> write);

/// write_atomically(), with the name of the file in any error.
void save_file(const std::string& path, c10::function_ref<void(Sink)> write);

/// Appends a number as it lies in memory, which is lowest byte first.
template <class T>
void append_number(std::string& out, std::type_identity_t<T> number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace torch::serialize::impl
