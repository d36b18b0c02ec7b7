/// \file
/// Says what each storage is for, and whose it is.
///
/// That is often known only after the storage is made: a result becomes an activation when a node
/// saves it, and a gradient when a leaf takes it.
#pragma once

#include <glass/impl/Attribution.h>

namespace glass::impl {

class StorageRoles {
 public:
  /// Is given every event, in order.
  void learn(const Event& event);
  /// Adds `role` and `owner` to an event about a storage, and the names to a `role` event.
  void annotate(Event& event, const Asides& asides, const Attribution& attribution) const;

 private:
  // A storage has the last of these that it has any claim to.
  enum class Role : uint8_t { Temporary, Activation, Gradient, OptimizerState, Buffer, Parameter };
  struct Storage {
    Role role = Role::Temporary;
    int64_t member = 0;  // The tensor of its parameter or buffer.
    std::optional<size_t> birth{};
  };

  void claim(const Value& tensor, Role role, int64_t member);

  std::unordered_map<int64_t, Storage> storages_;
};

}  // namespace glass::impl
