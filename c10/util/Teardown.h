/// \file
/// Frees chains of any length on a stack of bounded depth.
///
/// A tensor may own another that owns a third: through `.grad`, a hook, or the deleter of borrowed
/// memory. Left to themselves, their destructors would nest as deep as the chain is long. So past a
/// few levels what is to be freed goes on a list, which the outermost level works through.
///
/// CPython calls the same device its trashcan.
#pragma once

#include <new>
#include <utility>

namespace c10::impl {

/// One level of nested frees, for as long as it lives.
class Teardown {
 public:
  /// An entry of the list.
  struct Postponed {
    virtual ~Postponed() = default;
    Postponed* next = nullptr;
  };

  Teardown() noexcept;
  Teardown(const Teardown&) = delete;
  Teardown& operator=(const Teardown&) = delete;
  ~Teardown();

  bool is_too_deep() const noexcept { return depth_ > kDeepest; }
  /// Takes `entry`, which may be null, and deletes it before the outermost level ends.
  static void postpone(Postponed* entry) noexcept;

 private:
  // A level that passes through Python or a user's deleter can take a few kilobytes of stack.
  static constexpr unsigned kDeepest = 16;

  unsigned depth_;
};

/// Destroys `owner`: now, or if that would nest too deep, before the outermost such call returns.
template <class Owner>
void tear_down(Owner owner) noexcept {
  struct Held final : Teardown::Postponed {
    explicit Held(Owner&& from) : owner(std::move(from)) {}
    Owner owner;
  };
  const Teardown level;
  // With no memory for the entry, nothing is moved, and it is freed here after all.
  if (level.is_too_deep()) Teardown::postpone(new (std::nothrow) Held(std::move(owner)));
  const Owner last = std::move(owner);  // NOLINT(bugprone-use-after-move): empty if it was moved
}

}  // namespace c10::impl
