#include <c10/device/OperatorScope.h>

#include <utility>

namespace c10::impl {
namespace {

constinit thread_local OperatorScope* innermost = nullptr;

}  // namespace

OperatorScope::OperatorScope(std::string_view name, ListArguments arguments)
    : name_(innermost != nullptr ? innermost->name_ : name),
      arguments_(arguments),
      outer_(std::exchange(innermost, this)) {}

OperatorScope::~OperatorScope() { innermost = outer_; }

std::string_view OperatorScope::current_name() {
  return innermost != nullptr ? innermost->name_ : std::string_view();
}

// [before_launch]
void OperatorScope::before_launch(const Stream& stream) {
  if (!races::is_enabled()) return;
  if (innermost == nullptr) return races::check("", stream, {});  // It still counts as a launch.
  std::vector<races::Access> accesses = innermost->arguments_();
  for (const Region& region : innermost->allocated_)
    accesses.push_back({region, /*writes=*/true, "its result"});
  races::check(innermost->name_, stream, accesses);
}
// [before_launch]

void OperatorScope::note_allocation(const void* address, size_t bytes) {
  if (!races::is_enabled()) return;
  for (OperatorScope* scope = innermost; scope != nullptr; scope = scope->outer_)
    scope->allocated_.emplace_back(address, bytes);
}

void OperatorScope::note_free(const void* address) {
  for (OperatorScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    std::erase_if(scope->allocated_, [&](const Region& region) {
      return region.begin() == reinterpret_cast<uintptr_t>(address);
    });
  }
}

}  // namespace c10::impl
