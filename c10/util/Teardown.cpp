#include <c10/macros/Macros.h>
#include <c10/util/Teardown.h>

namespace c10::impl {
namespace {

C10_FAST_TLS unsigned open_levels = 0;
C10_FAST_TLS Teardown::Postponed* postponed = nullptr;

}  // namespace

Teardown::Teardown() noexcept : depth_(++open_levels) {}

Teardown::~Teardown() {
  while (depth_ == 1 && postponed != nullptr) delete std::exchange(postponed, postponed->next);
  --open_levels;
}

void Teardown::postpone(Postponed* entry) noexcept {
  if (entry != nullptr) entry->next = std::exchange(postponed, entry);
}

}  // namespace c10::impl
