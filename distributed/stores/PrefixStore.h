/// \file
/// A part of another store, so that groups can share one without their keys meeting.
///
/// In PyTorch: torch/csrc/distributed/c10d/PrefixStore.hpp.
#pragma once

#include <distributed/Store.h>

namespace c10d {

/// Puts a prefix and a slash before every key. getNumKeys() counts the whole store's.
class PrefixStore final : public Store {
 public:
  /// It starts with the timeout of `store`.
  PrefixStore(const std::string& prefix, c10::intrusive_ptr<Store> store);

  /// The store that holds the keys.
  c10::intrusive_ptr<Store> getUnderlyingStore() const { return store_; }

  /// Internal: see Store.
  std::optional<std::string> ask(const impl::StoreRequest& request,
                                 std::chrono::milliseconds timeout) override;
  /// Internal: see Store.
  std::string location() const override { return store_->location(); }
  /// Internal: see Store.
  std::string local_address() const override { return store_->local_address(); }

 private:
  const std::string prefix_;
  const c10::intrusive_ptr<Store> store_;
};

}  // namespace c10d
