#include <c10/util/intrusive_ptr.h>

namespace c10 {

// See Note [The Python object lives as long as its target].
void intrusive_ptr_target::set_has_pyobject(bool has_one) const noexcept {
  const uint64_t seen = counts_.load(std::memory_order_acquire);
  if ((seen & ~uint64_t{kHasPyObject}) == kAlone) {
    // The usual result of an operator, which no other thread can reach.
    counts_.store(has_one ? kAlone | kHasPyObject : kAlone, std::memory_order_relaxed);
  } else if (!has_one) {
    counts_.fetch_and(~uint64_t{kHasPyObject}, std::memory_order_acq_rel);
  } else if (static_cast<uint32_t>(counts_.fetch_or(kHasPyObject, std::memory_order_acq_rel)) > 1) {
    incref_pyobject();
  }
}

bool intrusive_ptr_target::add_owner_if_alive() const noexcept {
  uint64_t seen = counts_.load(std::memory_order_acquire);
  while (static_cast<uint32_t>(seen) != 0) {
    if (static_cast<uint32_t>(seen) == kOnlyPyObject) {
      // The Python object decides whether the target lives, so hold that still meanwhile.
      if (!try_incref_pyobject()) return false;
      add_owner();
      decref_pyobject();
      return true;
    }
    if (counts_.compare_exchange_weak(seen, seen + kOneOwner, std::memory_order_acquire)) {
      if (impl::trace::enabled(impl::trace::Layer::Counts)) impl::report_count(*this, 1);
      return true;
    }
  }
  return false;
}

}  // namespace c10
