/// \file
/// Turns what a site noted cheaply into places that a person can open.
#pragma once

#include <c10/trace/Entry.h>
#include <glass/Event.h>

#include <map>
#include <unordered_map>

namespace glass::impl {

/// It remembers its answers, since a program makes the same calls again and again.
class PlaceFinder {
 public:
  /// The innermost of these return addresses that is in the user's own code: its line if there is
  /// debug information, and else its function.
  Place find_site(const std::vector<uintptr_t>& addresses);
  /// A line of ours, by its path from the root of the repository.
  Place find_source(c10::impl::trace::Source source);

 private:
  std::unordered_map<uintptr_t, std::optional<Place>> users_code_;
  std::map<std::pair<const char*, int>, Place> sources_;
};

/// Where a CPU kernel is defined, by the line that registers it. The table is generated.
struct KernelPlace {
  c10::impl::trace::Source registered;
  c10::impl::trace::Source defined;
};
c10::ArrayRef<KernelPlace> kernel_places();

}  // namespace glass::impl
