/// \file
/// Turns what a site noted cheaply into places that a person can open.
#pragma once

#include <c10/trace/Entry.h>
#include <glass/Event.h>

#include <map>
#include <unordered_map>

namespace glass::impl {

/// A function of the user's that is on the stack, and the place in it.
struct Caller {
  const std::string* function;  ///< It lasts as long as the PlaceFinder.
  uintptr_t address;
};

/// It remembers its answers, since a program makes the same calls again and again.
class PlaceFinder {
 public:
  /// The innermost of these return addresses that is in the user's own code: its line if there is
  /// debug information, and else its function.
  Place find_site(const std::vector<uintptr_t>& addresses);
  /// All the functions of the user's at these return addresses, innermost first.
  std::vector<Caller> find_callers(const std::vector<uintptr_t>& addresses);
  /// A line of ours, by its path from the root of the repository.
  Place find_source(c10::impl::trace::Source source);

 private:
  const std::vector<Place>& users_code(uintptr_t address);

  std::unordered_map<uintptr_t, std::vector<Place>> users_code_;
  std::map<std::pair<const char*, int>, Place> sources_;
};

/// Where a CPU kernel is defined, by the line that registers it. The table is generated.
struct KernelPlace {
  c10::impl::trace::Source registered;
  c10::impl::trace::Source defined;
};
c10::ArrayRef<KernelPlace> kernel_places();

}  // namespace glass::impl
