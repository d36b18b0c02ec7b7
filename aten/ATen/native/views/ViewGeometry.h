/// \file
/// What the view operators share: making a second TensorImpl over the same storage. See
/// \ref book_tensorimpl.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

// [alias]
/// A view of the storage of `self`. The caller answers for its staying inside.
inline Tensor alias_with_geometry(const Tensor& self, IntArrayRef sizes, IntArrayRef strides,
                                  int64_t offset) {
  auto view = Tensor::ImplPointer::make(TensorImpl::VIEW, *self.unsafeGetTensorImpl());
  view->set_sizes_and_strides(sizes, strides, offset);
  return Tensor(std::move(view));
}
// [alias]

/// A copy of the geometry of a tensor, to edit into that of a view.
struct ViewGeometry {
  explicit ViewGeometry(const Tensor& tensor)
      : sizes(tensor.sizes()), strides(tensor.strides()), offset(tensor.storage_offset()) {}

  void remove(int64_t dim) {
    sizes.erase(sizes.begin() + dim);
    strides.erase(strides.begin() + dim);
  }
  void insert(int64_t dim, int64_t size, int64_t stride) {
    sizes.insert(sizes.begin() + dim, size);
    strides.insert(strides.begin() + dim, stride);
  }
  Tensor view_of(const Tensor& self) const {
    return alias_with_geometry(self, sizes, strides, offset);
  }

  DimVector sizes;
  DimVector strides;
  int64_t offset;
};

/// Gives `self` the geometry of one of its own views, for `t_()` and its kin.
inline Tensor& become(Tensor& self, const Tensor& view) {
  self.unsafeGetTensorImpl()->set_sizes_and_strides(view.sizes(), view.strides(),
                                                    view.storage_offset());
  return self;
}

/// The stride of a view that takes every `step`th element. If that overflows, the view has only
/// one.
inline int64_t stepped_stride(int64_t stride, int64_t step) {
  int64_t product = 0;
  return __builtin_mul_overflow(stride, step, &product) ? stride : product;
}

}  // namespace at::native
