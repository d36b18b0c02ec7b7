/// \file
/// Reads how much processor time a container may use.
///
/// `docker run --cpus=2` leaves all of a host's processors visible, and stops the container once it
/// has used two processors' worth of each period. A thread for each would spend that on waiting for
/// the others. The limit is in the files of the process's control group, or of any group above it.
#pragma once

#include <optional>
#include <string>

namespace at::impl {

/// The quota in processors, rounded up, if there is one. `root` stands before every path.
std::optional<int> cpu_quota(const std::string& root = "");

}  // namespace at::impl
