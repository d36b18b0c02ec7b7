/// \file
/// Counts the in-place writes to a piece of memory.
///
/// Backward needs a saved tensor as it was when saved. A copy would double the memory of a
/// training step, so autograd keeps this count and compares it later. A view shares its base's
/// counter, since a write through either changes both. See \ref book_views.
///
/// Any thread may bump it. In PyTorch: `VariableVersion`, c10/core/TensorImpl.h.
#pragma once

#include <c10/util/SmallObjectPool.h>
#include <c10/util/intrusive_ptr.h>

#include <atomic>
#include <cstdint>

namespace c10 {

/// A handle to a shared counter.
class VariableVersion {
 public:
  /// No counter, as an inference tensor has.
  VariableVersion() = default;
  /// A new counter that starts at `version`.
  explicit VariableVersion(uint32_t version) : counter_(make_intrusive<Counter>(version)) {}

  /// Whether there is a counter.
  bool enabled() const { return counter_.defined(); }
  /// Notes one write. `writer` names the operator, if it is known, and must last for ever.
  void bump(const char* writer = nullptr) const {
    if (!enabled()) return;
    counter_->version.fetch_add(1, std::memory_order_relaxed);
    counter_->last_writer.store(writer, std::memory_order_relaxed);
  }
  /// Internal: what the latest bump() was told, so that an error can name the operator; may be
  /// null.
  const char* last_writer() const {
    return enabled() ? counter_->last_writer.load(std::memory_order_relaxed) : nullptr;
  }
  /// How many writes there have been.
  uint32_t current_version() const {
    TORCH_CHECK(enabled(), "an inference tensor has no version counter");
    return counter_->version.load(std::memory_order_relaxed);
  }

 private:
  struct Counter final : intrusive_ptr_target, impl::Pooled {
    explicit Counter(uint32_t start) : version(start) {}
    std::atomic<uint32_t> version;
    std::atomic<const char*> last_writer = nullptr;
  };

  intrusive_ptr<Counter> counter_;
};

}  // namespace c10
