/// \file
/// What a default-constructed Tensor points to.
///
/// It points to this one object and not to null, so `sizes()` or `key_set()` need no test before
/// they follow the pointer. Handles to it are not counted. See \ref book_tensor.
#pragma once

#include <c10/core/TensorImpl.h>

namespace c10 {

/// The TensorImpl with no storage, no dtype and no keys.
class UndefinedTensorImpl final : public TensorImpl {
 public:
  /// The only one.
  static TensorImpl* singleton() noexcept { return reinterpret_cast<TensorImpl*>(bytes_); }

 private:
  friend void impl::initialize_c10();

  // Raw bytes, filled at start-up, so that its address is a constant and it is never destroyed.
  alignas(TensorImpl) static std::byte bytes_[sizeof(TensorImpl)];
};

}  // namespace c10
