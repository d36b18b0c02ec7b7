#include <ATen/CpuQuota.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>
#include <set>

namespace at::impl {
namespace {

// Both numbers are microseconds. With no limit, version 2 writes "max" and version 1 writes -1.
std::optional<int> quota_in(const std::string& folder) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  std::optional<int> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "number:controllers:path". Version 2 has one hierarchy, and names no controller.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    const std::string mount =
        root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // The walk ends at the mount itself, which is all that some containers are shown.
    while (true) {
      if (const std::optional<int> quota = quota_in(mount + path))
        least = std::min(*quota, least.value_or(INT_MAX));
      const size_t slash = path.rfind('/');
      if (slash == std::string::npos) break;
      path.resize(slash);
    }
  }
  return least;
}

std::optional<int> physical_cores(const std::vector<int>& processors, const std::string& root) {
  std::set<std::string> cores;  // Each by the list of its processors.
  for (const int processor : processors) {
    std::string siblings;
    std::ifstream(root + "/sys/devices/system/cpu/cpu" + std::to_string(processor) +
                  "/topology/thread_siblings_list") >>
        siblings;
    if (siblings.empty()) return std::nullopt;
    cores.insert(siblings);
  }
  return cores.empty() ? std::nullopt : std::optional(static_cast<int>(cores.size()));
}

}  // namespace at::impl
