/// \file
/// Where a structured operator puts its result.
///
/// `add`, `add_` and `add_out` differ only in this. The generated kernels make one of the three
/// kinds, and the one implementation hands it to TensorIterator.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

class Output {
 public:
  /// A new tensor.
  Output() = default;
  /// `self`, whose sizes the result must have.
  static Output in_place(const Tensor& self) { return {&self, false}; }
  /// `out`, which is resized if need be.
  static Output out(const Tensor& out) { return {&out, true}; }

  /// Undefined until a new one has been made.
  const Tensor& tensor() const { return given_ != nullptr ? *given_ : made_; }
  bool may_resize() const { return may_resize_; }

  void set(Tensor made) { made_ = std::move(made); }
  Tensor take() { return std::move(made_); }

 private:
  Output(const Tensor* given, bool may_resize) : given_(given), may_resize_(may_resize) {}

  const Tensor* given_ = nullptr;
  bool may_resize_ = true;
  Tensor made_;
};

/// Gives an `out=` tensor these sizes and strides if its sizes differ. Warns unless it was empty.
void resize_output(const Tensor& out, IntArrayRef sizes, IntArrayRef strides);

/// Gives `tensor` this geometry, growing its storage if need be. On failure it is unchanged.
void resize_with_strides(const Tensor& tensor, IntArrayRef sizes, IntArrayRef strides);

}  // namespace at::native
