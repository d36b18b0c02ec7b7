#include <ATen/ops/factories.h>
#include <distributed/impl/Flat.h>

#include <cstring>

namespace c10d::impl {
namespace {

bool is_plain(const at::Tensor& tensor) {
  const c10::DispatchKeySet keys = tensor.key_set();
  return tensor.is_contiguous() && !keys.has(c10::DispatchKey::Conjugate) &&
         !keys.has(c10::DispatchKey::Negative);
}

}  // namespace

Flat::Flat(const std::vector<at::Tensor>& tensors, Use use, c10::Device device)
    : tensors_(tensors), use_(use) {
  for (const at::Tensor& tensor : tensors) numel_ += tensor.numel();
  if (numel_ == 0) return;
  const at::Tensor& first = tensors[0];
  element_size_ = first.element_size();
  if (tensors.size() == 1 && use != Use::Spoil && first.device() == device && is_plain(first)) {
    data_ = static_cast<char*>(first.data_ptr());
    return;
  }
  copy_ = at::empty({numel_}, first.options().device(device));
  data_ = static_cast<char*>(copy_.data_ptr());
  if (use != Use::Write) copy(/*is_inward=*/true);
}

void Flat::finish() const {
  if (copy_.defined() && (use_ == Use::Write || use_ == Use::Update)) copy(/*is_inward=*/false);
}

void Flat::copy(bool is_inward) const {
  int64_t start = 0;
  for (const at::Tensor& tensor : tensors_) {
    if (tensor.numel() == 0) continue;
    if (tensor.device().is_cpu() && is_plain(tensor)) {
      // An operator would start a team of threads, beside the one that is computing.
      void* const ours = data_ + start * element_size_;
      void* const theirs = tensor.data_ptr();
      std::memcpy(is_inward ? ours : theirs, is_inward ? theirs : ours, tensor.nbytes());
    } else {
      const at::Tensor part = copy_.narrow(0, start, tensor.numel()).view(tensor.sizes());
      (is_inward ? part : tensor).copy_(is_inward ? tensor : part);
    }
    start += tensor.numel();
  }
}

bool may_overlap(const std::vector<at::Tensor>& some, const std::vector<at::Tensor>& others) {
  for (const at::Tensor& one : some)
    for (const at::Tensor& other : others)
      if (one.storage().is_alias_of(other.storage())) return true;
  return false;
}

}  // namespace c10d::impl
