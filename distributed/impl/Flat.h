/// \file
/// Some tensors as one run of memory, which is all that Gloo and NCCL take.
#pragma once

#include <ATen/core/TensorBody.h>

#include <vector>

namespace c10d::impl {

/// A lone contiguous tensor on the right device is used where it lies. Anything else is copied, on
/// the current stream.
class Flat {
 public:
  /// What is done with the memory.
  enum class Use : uint8_t {
    Read,
    Write,
    Update,
    Spoil,  ///< It is read and then overwritten, but the tensors must keep their values.
  };

  /// `tensors` must outlive it.
  Flat(const std::vector<at::Tensor>& tensors, Use use, c10::Device device);

  char* data() const { return data_; }
  int64_t numel() const { return numel_; }
  size_t nbytes() const { return numel_ * element_size_; }
  /// Puts what was written into the tensors.
  void finish() const;

 private:
  void copy(bool is_inward) const;

  const std::vector<at::Tensor>& tensors_;
  const Use use_;
  int64_t numel_ = 0;
  size_t element_size_ = 0;
  at::Tensor copy_;
  char* data_ = nullptr;
};

/// Whether two lists of tensors share a storage.
bool may_overlap(const std::vector<at::Tensor>& some, const std::vector<at::Tensor>& others);

}  // namespace c10d::impl
