#include <ATen/Output.h>
#include <c10/core/impl/Strides.h>

namespace at::native {

void resize_output(const Tensor& out, IntArrayRef sizes, IntArrayRef strides) {
  if (out.sizes() == sizes) return;
  if (out.numel() > 0) {
    TORCH_WARN("an out= tensor with sizes ", out.sizes(), " is being resized to ", sizes,
               "; pass an empty one, or one of the right sizes");
  }
  resize_with_strides(out, sizes, strides);
}

void resize_with_strides(const Tensor& tensor, IntArrayRef sizes, IntArrayRef strides) {
  const int64_t bytes =
      c10::impl::bytes_spanned(sizes, strides, tensor.storage_offset(), tensor.itemsize());
  tensor.storage().unsafeGetStorageImpl()->grow(static_cast<size_t>(bytes));
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides);
}

}  // namespace at::native
