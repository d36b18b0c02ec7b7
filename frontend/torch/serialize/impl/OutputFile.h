/// \file
/// Saves to a path, so that a kill leaves a file that loads, and the file named is the one written.
///
/// The bytes always go to a draft first. Usually a rename then gives it the name, all at once. But
/// a rename makes the name mean another file, which shows through an open handle, a hard link or a
/// changed owner. In those cases the draft is copied into the old file, and stands beside it until
/// that has ended. See \ref book_checkpoints.
///
/// PyTorch writes straight into the named file.
#pragma once

#include <torch/serialize/impl/Sink.h>

namespace torch::serialize::impl {

/// Gives `write` a sink, and makes what it wrote the content of `path`. If it throws, an older file
/// is unchanged. A pipe or a device is written directly.
void write_file(const std::string& path, c10::function_ref<void(Sink)> write);
/// The same, with the name of the file in any error.
void save_file(const std::string& path, c10::function_ref<void(Sink)> write);

/// What a file starts with while it is written in place, so that no reader takes it for whole.
inline constexpr std::string_view kUnfinished = "unfinished save\n";
/// The name of the whole copy that stands beside it meanwhile.
std::string whole_copy_of(const std::string& path);

}  // namespace torch::serialize::impl
