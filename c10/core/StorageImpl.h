/// \file
/// A counted owner of bytes.
///
/// It knows no dtype and no shape: those belong to the tensors that look at it, and any number may.
/// The bytes are freed when the last of them goes. See \ref book_storage.
///
/// In PyTorch: c10/core/StorageImpl.h.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/util/SmallObjectPool.h>
#include <c10/util/intrusive_ptr.h>

namespace c10 {

/// The object behind a Storage.
class StorageImpl final : public intrusive_ptr_target, public impl::Pooled {
 public:
  /// Says at the call that the size counts bytes and not elements.
  struct use_byte_size_t {};

  /// Takes over bytes that exist. Without an allocator it cannot be resizable.
  StorageImpl(use_byte_size_t, size_t nbytes, DataPtr data, Allocator* allocator, bool resizable);
  /// Allocates `nbytes` uninitialised bytes.
  StorageImpl(use_byte_size_t, size_t nbytes, Allocator* allocator, bool resizable);
  StorageImpl(const StorageImpl&) = delete;
  StorageImpl& operator=(const StorageImpl&) = delete;
  ~StorageImpl() override;

  /// The first byte.
  const void* data() const { return data_.get(); }
  /// The first byte.
  void* mutable_data() { return data_.get(); }
  /// The owner of the bytes.
  const DataPtr& data_ptr() const { return data_; }
  /// How many bytes there are.
  size_t nbytes() const { return nbytes_; }
  /// Where they are.
  Device device() const { return data_.device(); }
  /// Who allocates them anew when it grows.
  Allocator* allocator() const { return allocator_; }
  /// Whether it may grow.
  bool resizable() const { return resizable_; }
  /// Internal: forbids growth from now on, because somebody outside holds the address.
  void pin_size() { resizable_ = false; }

  /// Moves to a larger allocation, keeping the contents. Every tensor over it follows.
  void grow(size_t nbytes);

 private:
  void release_resources() override;

  // [members]
  DataPtr data_;
  size_t nbytes_;
  Allocator* allocator_;
  bool resizable_;
  // [members]
};

}  // namespace c10
