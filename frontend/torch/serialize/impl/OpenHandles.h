/// \file
/// Finds out whether somebody is waiting, with a file open, for what is saved under its name.
///
/// A descriptor stays with its file when a rename gives the name to another. That is right for a
/// reader that is halfway through, and wrong for a program that made a temporary file and passed on
/// its name.
#pragma once

#include <fcntl.h>

#include <string>

namespace torch::serialize::impl {

/// How our readers open a file. `O_NONBLOCK` does nothing to a regular file, so it can mark them.
inline constexpr int kOpenToLoad = O_RDONLY | O_NONBLOCK | O_CLOEXEC;

/// Whether this process has the file open, other than to load it, or another has it open to write.
/// Processes on other machines, and those that we may not inspect, are not seen.
bool has_open_handle(const std::string& path);

}  // namespace torch::serialize::impl
