#include <c10/core/TensorOptions.h>

#include <ostream>

namespace c10 {

TensorOptions TensorOptions::merge_in(TensorOptions other) const {
  TensorOptions merged = *this;
  if (other.dtype_) merged.dtype_ = other.dtype_;
  if (other.device_) merged.device_ = other.device_;
  if (other.layout_) merged.layout_ = other.layout_;
  if (other.requires_grad_) merged.requires_grad_ = other.requires_grad_;
  if (other.pinned_memory_) merged.pinned_memory_ = other.pinned_memory_;
  if (other.memory_format_) merged.memory_format_ = other.memory_format_;
  return merged;
}

std::ostream& operator<<(std::ostream& out, const TensorOptions& options) {
  return out << "TensorOptions(dtype=" << options.dtype() << ", device=" << options.device()
             << ", layout=" << options.layout()
             << ", requires_grad=" << (options.requires_grad() ? "true" : "false") << ")";
}

}  // namespace c10
