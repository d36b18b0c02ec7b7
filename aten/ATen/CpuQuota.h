/// \file
/// Reads how many threads are worth starting: the cores, and what a container may use of them.
///
/// `docker run --cpus=2` leaves all of a host's processors visible, and stops the container once it
/// has used two processors' worth of each period. A thread for each would spend that on waiting for
/// the others. The limit is in the files of the process's control group, or of any group above it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace at::impl {

/// The quota in processors, rounded up, if there is one. `root` stands before every path.
std::optional<int> cpu_quota(const std::string& root = "");

/// How many physical cores these processors are on, if the system says. Two threads of one core
/// share its vector units and caches, so a kernel gains nothing from the second.
std::optional<int> physical_cores(const std::vector<int>& processors, const std::string& root = "");

}  // namespace at::impl
