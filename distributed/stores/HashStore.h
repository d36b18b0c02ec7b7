/// \file
/// A store in memory, for ranks that are threads of one process.
///
/// In PyTorch: torch/csrc/distributed/c10d/HashStore.hpp.
#pragma once

#include <distributed/Store.h>

#include <memory>

namespace c10d {

/// A table behind a lock.
class HashStore final : public Store {
 public:
  /// It starts empty.
  HashStore();
  ~HashStore() override;

  /// Internal: see Store.
  std::optional<std::string> ask(const impl::StoreRequest& request,
                                 std::chrono::milliseconds timeout) override;
  /// Internal: see Store.
  std::string location() const override { return "the store in this process"; }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace c10d
